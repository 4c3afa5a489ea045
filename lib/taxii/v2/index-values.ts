import { preferIndexOrder } from '../../db/planner.ts';
import { isJsonObject } from '../../formats/json/object.ts';
import type { Db, Fragment, Sql } from '../../platform/db.ts';
import { NEEDS_VALUES, packValues, unpackValues, VALUE_COLUMNS } from '../values/columns.ts';
import { column } from './stored-copies.ts';
import { type Writer, writeCollection } from './write-lock.ts';

const BATCH_ROWS = 500;

interface Row {
  pk: string;
  type: string;
  /** Left as text, because PostgreSQL cannot look inside JSON that holds `\u0000`. */
  json: string | null;
}

function unreadRows(sql: Sql, collectionId: string, columns: Fragment, limit: number): Fragment {
  return sql`
    select ${columns} from opentaxii_stixobject where collection_id = ${collectionId} and ${sql.unsafe(NEEDS_VALUES)}
    order by date_added, pk limit ${limit}`;
}

function packedValuesOf({ type, json }: Row): string {
  const content: unknown = JSON.parse(json ?? 'null');
  // What is no object at all is never in force.
  return packValues(type, isJsonObject(content) ? content : { revoked: true });
}

async function indexBatch({ sql, collectionId }: Writer): Promise<void> {
  const columns = sql`pk, type, serialized_data::text as json`;
  const rows = await sql<Row[]>`${unreadRows(sql, collectionId, columns, BATCH_ROWS)}`;
  const keys = rows.map(({ pk }) => pk);
  await sql`
    update opentaxii_stixobject set (${sql.unsafe(VALUE_COLUMNS)}) = (${sql.unsafe(unpackValues('packed'))})
    from unnest(${keys}::uuid[], ${column(sql, rows, packedValuesOf)}) given (key, packed)
    where pk = given.key and pk = any(${keys}::uuid[])`;
}

/** Reads the values of the rows that another program stored. Call it before any use of their columns. */
export async function indexValues(db: Db, collectionId: string, signal?: AbortSignal): Promise<void> {
  while (!signal?.aborted) {
    const [, waiting] = await db.batch([
      preferIndexOrder(db),
      db`${unreadRows(db, collectionId, db`true`, 1)}`,
    ]);
    if (waiting.length === 0) return;
    await writeCollection(db, collectionId, indexBatch);
  }
}

/** Saves the first look-up from waiting. The signal ends it early, and the next call goes on from there. */
export async function indexValuesInAdvance(db: Db, signal?: AbortSignal): Promise<void> {
  for (const { id } of await db<{ id: string }[]>`select id from opentaxii_collection`)
    await indexValues(db, id, signal);
}

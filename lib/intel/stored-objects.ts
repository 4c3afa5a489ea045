import type { Sql } from '../platform/db.ts';
import { preferIndexOrder } from '../taxii/v2/selection.ts';

const BATCH_SIZE = 1000;

export interface StoredObject {
  id: string;
  type: string;
  /** Left as text, because PostgreSQL cannot look inside JSON that holds `\u0000`. */
  json: string | null;
}

async function batchBefore(
  sql: Sql,
  collectionId: string,
  types: string[],
  id: string | undefined,
): Promise<StoredObject[]> {
  const [, rows] = await sql.batch([
    preferIndexOrder(sql),
    sql<StoredObject[]>`
      select distinct on (id) id, type, serialized_data::text as json from opentaxii_stixobject
      where collection_id = ${collectionId} and ${id === undefined ? sql`id is not null` : sql`id < ${id}`}
        and type = any(${types}::text[])
      order by id desc, version desc limit ${BATCH_SIZE}`,
  ]);
  return rows;
}

/** The latest version of each object of these types. The database reads a batch ahead of the caller. */
export async function* latestObjects(
  sql: Sql,
  collectionId: string,
  types: string[],
): AsyncGenerator<StoredObject[]> {
  let batch = await batchBefore(sql, collectionId, types, undefined);
  while (batch.length === BATCH_SIZE) {
    const next = batchBefore(sql, collectionId, types, batch.at(-1)?.id);
    // A failure is thrown below, and must not count as unhandled until then.
    next.catch(() => {});
    yield batch;
    batch = await next;
  }
  yield batch;
}

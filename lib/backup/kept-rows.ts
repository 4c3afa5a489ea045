import type { LineQuery } from '../archive/parts.ts';
import { readInSteps } from '../archive/steps.ts';
import { identifier } from '../db/catalogue.ts';
import { reaching } from '../db/pieces.ts';
import { KEPT_ROWS_SCHEMA as SCHEMA, stopKeepingRows } from '../db/row-places.ts';
import type { Db, Sql } from '../platform/db.ts';

// The embedded database has one session, so a snapshot cannot be an open transaction. Instead, triggers keep
// each row that existed at the snapshot's moment when it is first changed. Such a row is then either still in
// its place (`ctid`), with an older `xmin`, or kept under that place, and one statement sees exactly one of the two.

const MAX_PAGES = 64;
/** `age` orders transactions only until there have been 2^31. */
const MAX_TRANSACTION = 2_000_000_000;

export interface Moment {
  transaction: number;
  /** By the table's name. Rows beyond its `pages` are newer. */
  tables: Map<string, { oid: number; pages: number }>;
}

export async function canKeepRows(db: Db): Promise<boolean> {
  const rows = await db`
    select where pg_snapshot_xmax(pg_current_snapshot())::text::bigint < ${MAX_TRANSACTION}`;
  return rows.length > 0;
}

function isOlder(xmin: string, transaction: number): string {
  return `age(${xmin}) > age('${transaction}'::xid)`;
}

/** Call in a transaction, which becomes the snapshot's moment. */
export async function startKeepingRows(sql: Sql, names: string[]): Promise<Moment> {
  await stopKeepingRows(sql);
  const [{ transaction }] = await sql<[{ transaction: number }]>`
    select pg_current_xact_id()::text::bigint as transaction`;
  const sizes = await sql<{ name: string; oid: number; pages: number }[]>`
    select relname as name, oid::bigint, pg_relation_size(oid) / current_setting('block_size')::int as pages
    from pg_class where oid = any(${names.map(identifier)}::text[]::regclass[]) and pg_relation_size(oid) > 0`;
  // `always`, because undoing a long change turns other triggers off.
  const triggers = sizes.map(
    ({ name }) => `
      create trigger ${SCHEMA} after update or delete on ${identifier(name)} for each row
        when (${isOlder('old.xmin', transaction)}) execute function ${SCHEMA}.keep_row();
      alter table ${identifier(name)} enable always trigger ${SCHEMA};`,
  );
  await sql.unsafe(`
    create schema ${SCHEMA};
    create unlogged table ${SCHEMA}.kept_rows (source oid, place tid, image text, primary key (source, place));
    create function ${SCHEMA}.keep_row() returns trigger language plpgsql as $$ begin
      insert into ${SCHEMA}.kept_rows values (tg_relid, old.ctid, old::text);
      return null;
    end $$;
    ${triggers.join('')}`);
  return { transaction, tables: new Map(sizes.map(({ name, ...table }) => [name, table])) };
}

/** A table's rows as they were at the moment. */
export async function* readAsOf(
  db: Db,
  { transaction, tables }: Moment,
  name: string,
  { line, size, from }: LineQuery,
): AsyncGenerator<string[]> {
  const table = tables.get(name);
  if (!table) return;
  const select = (value: string, first = '', last = ''): string => `
    select ctid as key, ${value} from ${from}
    where ctid between '${first}' and '${last}' and ${isOlder('xmin', transaction)}
    union all
    select kept.place, (select ${value} from unnest(array[kept.image::${from}])) from ${SCHEMA}.kept_rows kept
    where source = ${table.oid} and place between '${first}' and '${last}'
    order by key`;
  // A change that is unfinished now began after the moment.
  yield* readInSteps(reaching(db, []), {
    positions: table.pages,
    maxStride: MAX_PAGES,
    // No row has the number 0 on its page.
    sizes: (start, end) => select(`${size} as size`, `(${start},0)`, `(${end},0)`),
    lines: (keys) => select(`${line} as line`, keys[0], keys.at(-1)),
  });
}

import type { Fragment, Sql } from '../platform/db.ts';
import { withoutIndex } from './planner.ts';

// The embedded database serves nobody else during a statement, and cannot cancel one. So a change of many
// rows reads their ids once, which is cheap, and then works through them in short statements.

export const ROWS_PER_BATCH = 2000;
/** For rows that cost several times as much, through long texts, many indexes or cascades. */
export const COSTLY_ROWS_PER_BATCH = 500;
const CHARACTERS_PER_BATCH = 1_000_000;

export function* inBatches<Item>(items: readonly Item[], size = ROWS_PER_BATCH): Generator<Item[]> {
  for (let start = 0; start < items.length; start += size) yield items.slice(start, start + size);
}

/** As `inBatches`, with fewer items where they hold much text. */
export function* inBatchesOfText<Item>(
  items: readonly Item[],
  lengthOf: (item: Item) => number,
  size = ROWS_PER_BATCH,
): Generator<Item[]> {
  for (let start = 0, end = 0; start < items.length; start = end) {
    const limit = Math.min(start + size, items.length);
    for (let length = 0; end < limit && length < CHARACTERS_PER_BATCH; end++)
      length += lengthOf(items[end] as Item);
    yield items.slice(start, end);
  }
}

/** The rows that `query` gives for each batch, in one list. */
export async function collectBatches<Item, Row>(
  items: readonly Item[],
  query: (batch: Item[]) => Promise<readonly Row[]>,
  size = ROWS_PER_BATCH,
): Promise<Row[]> {
  const rows: Row[] = [];
  for (const batch of inBatches(items, size)) for (const row of await query(batch)) rows.push(row);
  return rows;
}

/** A query's one column, in its order. As one value, it is read many times faster than as rows. */
export async function selectColumn<Value = number>(sql: Sql, query: Fragment): Promise<Value[]> {
  const [{ list }] = await sql<[{ list: Value[] }]>`select to_json(array(${query})) as list`;
  return list;
}

/**
 * Deletes the rows whose `column` holds one of `parentIds`, ahead of a cascade that would take them all in
 * one statement. It goes by where the rows lie, since not every table has ids, and leaves any that move to
 * the cascade.
 */
export async function deleteChildren(
  sql: Sql,
  table: string,
  column: string,
  parentIds: number[],
  size = ROWS_PER_BATCH,
): Promise<void> {
  const parents = sql`any(${parentIds}::bigint[])`;
  const rows = await selectColumn<string>(
    sql,
    sql`select ctid from ${sql(table)} where ${sql(column)} = ${parents}`,
  );
  for (const batch of inBatches(rows, size))
    await sql`
      delete from ${sql(table)} where ctid = any(${batch}::text[]::tid[]) and ${withoutIndex(sql, column)} = ${parents}`;
}

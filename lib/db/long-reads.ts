import type postgres from 'postgres';
import type { Fragment, Sql } from '../platform/db.ts';
import { giveWay } from './pieces.ts';
import { plannerFence, readByIndexes } from './planner.ts';

// The embedded database runs one statement at a time and cannot cancel it, so a long read is many short ones.
// Send each with `sql.batch`, where a request waits for its turn and stops once its client has left.

/** A small request makes several statements, and may wait this long for each. */
const BATCH_MS = 40;
const FIRST_SHARE = 1 / 8;
const LEAST_SHARE = 1 / 64;

/** Calls `step` until it gives false, with a number of rows up to `most` that follows how long the last took. */
export async function inSteps(
  sql: Sql,
  most: number,
  step: (rows: number) => Promise<boolean>,
): Promise<void> {
  for (let share = FIRST_SHARE; ; ) {
    const start = performance.now();
    if (!(await step(Math.ceil(most * share)))) return;
    const change = Math.min(2, BATCH_MS / (performance.now() - start));
    share = Math.min(1, Math.max(LEAST_SHARE, share * change));
    await giveWay(sql);
  }
}

/** Hands the items to `work` in order, at most `most` at a time. It gives false to leave the rest. */
export async function inTimedBatches<Item>(
  sql: Sql,
  items: readonly Item[],
  most: number,
  work: (batch: Item[]) => Promise<unknown>,
): Promise<void> {
  if (items.length === 0) return;
  let done = 0;
  await inSteps(sql, most, async (size) => {
    const batch = items.slice(done, done + size);
    done += size;
    return (await work(batch)) !== false && done < items.length;
  });
}

/** The rows that `query` gives for all the items, read at most `most` items at a time. */
export async function readInBatches<Item, Row extends object>(
  sql: Sql,
  items: readonly Item[],
  most: number,
  query: (batch: Item[]) => postgres.PendingQuery<Row[]>,
): Promise<Row[]> {
  const rows: Row[] = [];
  await inTimedBatches(sql, items, most, async (batch) => {
    for (const row of await readByIndexes(sql, query(batch))) rows.push(row);
  });
  return rows;
}

/** As `selectColumn`, for a step of a long read. */
export async function readColumn<Value = number>(sql: Sql, query: Fragment): Promise<Value[]> {
  const [{ list }] = await readByIndexes(
    sql,
    sql<[{ list: Value[] }]>`select to_json(array(${query})) as list`,
  );
  return list;
}

/** For `from`: the table's rows with these ids under an alias, and the position of each as `wanted.place`. */
export function rowsWithIds(sql: Sql, table: string, alias: string, ids: number[] | Fragment): Fragment {
  return sql`unnest(${ids}::bigint[]) with ordinality as wanted (wanted_id, place)
    cross join lateral (select * from ${sql(table)} where id = wanted_id ${plannerFence(sql)}) ${sql(alias)}`;
}

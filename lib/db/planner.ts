import type postgres from 'postgres';
import type { Fragment, Sql } from '../platform/db.ts';

// PostgreSQL's statistics are absent or stale after a bulk load, and one import can take an engagement
// from nothing to 200,000 rows within a transaction. The planner then treats a large table as tiny, and
// scans it once for each row that it looks up. These helpers make plans independent of the statistics.

/**
 * Ends a subquery, so that it is planned on its own and not merged into the outer query. In a `lateral`
 * or an `exists`, that gives one index look-up for each outer row.
 */
export function plannerFence(sql: Sql): Fragment {
  return sql`offset 0`;
}

/** An integer column as an expression that its own indexes do not match, so that a more selective one is used. */
export function withoutIndex(sql: Sql, column: string): Fragment {
  return sql`${sql(column)} + 0`;
}

/** A value that is computed once, when the query runs, so that the plan cannot depend on it. */
export function hiddenFromPlanner(sql: Sql, value: Fragment): Fragment {
  return sql`(select ${value})`;
}

/** Like `=`, which would drop the column from `order by` as a constant and so let other indexes qualify. */
export function equalsInOrder(sql: Sql, column: Fragment, value: Fragment | string | number): Fragment {
  return sql`${column} between ${value} and ${value}`;
}

/**
 * Always true. The indexes of assets and ports by address are partial on this condition, so only a
 * query that states it can use them, and a look-up by value or host never does.
 */
export function usingAddressIndex(sql: Sql): Fragment {
  return sql`id > 0`;
}

/** Discourages table scans. Call it at the start of a transaction that may write many rows. */
export function preferIndexes(sql: Sql): postgres.PendingQuery<postgres.Row[]> {
  // JIT is off too, because an unavoidable table scan now looks costly enough to trigger it.
  return sql`select set_config('enable_seqscan', 'off', true), set_config('jit', 'off', true)`;
}

/**
 * Runs one read under `preferIndexes`. For a read that looks rows up once for each of many others:
 * its plan may be made while the tables are tiny, and is kept while an import grows them.
 */
export async function readByIndexes<Rows extends readonly object[]>(
  sql: Sql,
  query: postgres.PendingQuery<Rows>,
): Promise<Rows> {
  const [, rows] = await sql.batch([preferIndexes(sql), query]);
  return rows;
}

/**
 * Discourages sorts too, so that a query picks its index by asking for an order that only that index has.
 * Send it first, in the same batch or transaction as any query on stored TAXII content.
 */
export function preferIndexOrder(sql: Sql): postgres.PendingQuery<postgres.Row[]> {
  // These plans do not depend on the parameters, so each is made once.
  return sql`
    select set_config('enable_sort', 'off', true), set_config('enable_seqscan', 'off', true),
      case when version >= 110000 then set_config('jit', 'off', true) end,
      case when version >= 120000 then set_config('plan_cache_mode', 'force_generic_plan', true) end,
      case when version >= 130000 then set_config('enable_incremental_sort', 'off', true) end
    from (select current_setting('server_version_num')::int as version) server`;
}

import type { Fragment, Sql } from '../../platform/db.ts';

// An engagement can grow from nothing to 200,000 rows in one transaction. The statistics then still
// say that it is tiny, and the planner would read all of it for each row that it looks up.

/** Call at the start of a transaction that may write many rows. */
export async function preferIndexes(sql: Sql): Promise<void> {
  // An unavoidable table scan now looks so costly that the query would be compiled, so JIT goes too.
  await sql`select set_config('enable_seqscan', 'off', true), set_config('jit', 'off', true)`;
}

/**
 * Always true. The indexes of assets and ports by address hold this condition, so only a query
 * that states it can use them, and a look-up by value or host never does.
 */
export function usingAddressIndex(sql: Sql): Fragment {
  return sql`id > 0`;
}

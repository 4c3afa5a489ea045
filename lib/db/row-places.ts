import type { Db, Sql } from '../platform/db.ts';
import { perPool } from './per-pool.ts';

/** Where a backup keeps the rows that change while it reads. */
export const KEPT_ROWS_SCHEMA = 'parapet_snapshot';

const readersOf = perPool(() => ({ count: 0 }));

/** Runs a reading of the embedded database that finds rows again by `ctid`, which rewriting a table would change. */
export async function keepingRowsInPlace<Result>(db: Db, read: () => Promise<Result>): Promise<Result> {
  readersOf(db).count++;
  return read().finally(() => readersOf(db).count--);
}

/** Ask inside the transaction that would rewrite a table. */
export function mustRowsStayInPlace(db: Db): boolean {
  return readersOf(db).count > 0;
}

/** Also removes what a killed or failed backup left. */
export async function stopKeepingRows(sql: Sql): Promise<void> {
  await sql.unsafe(`drop schema if exists ${KEPT_ROWS_SCHEMA} cascade`);
}

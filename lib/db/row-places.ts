import type { Db } from '../platform/db.ts';
import { perPool } from './per-pool.ts';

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

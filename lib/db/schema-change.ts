import { codeOf } from '../core/errors.ts';
import type { Db, Sql } from '../platform/db.ts';
import { lock, transaction } from './transaction.ts';

const LOCK_WAIT_MS = 200;
/** Autovacuum is cancelled only for a lock request that has waited a second, so every fifth attempt waits longer. */
const LONG_LOCK_WAIT_MS = 1500;
const PAUSE_MS = 1000;
const MAX_ATTEMPTS = 200;
/** The wait ran out, or ended in a deadlock. */
const BUSY_CODES = ['55P03', '40P01'];

/**
 * Runs DDL in one transaction, one server at a time. A statement that waits for a table makes every
 * later query on that table wait too, so this gives up quickly, lets them through and tries again.
 */
export async function changeSchema<Result>(db: Db, work: (sql: Sql) => Promise<Result>): Promise<Result> {
  for (let attempt = 1; attempt <= MAX_ATTEMPTS; attempt++) {
    try {
      return await transaction(db, async (sql) => {
        await lock(sql, 'migrations');
        await sql.unsafe(`set local lock_timeout = ${attempt % 5 ? LOCK_WAIT_MS : LONG_LOCK_WAIT_MS}`);
        return work(sql);
      });
    } catch (error) {
      if (!BUSY_CODES.includes(codeOf(error))) throw error;
    }
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
  }
  throw new Error(
    'cannot migrate: another session has held a table for five minutes. Find it in pg_stat_activity, end it and try again',
  );
}

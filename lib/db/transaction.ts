import type { Db, Sql } from '../platform/db.ts';
import { claim, type Splitting, type SplittingPool } from './pieces.ts';
import { beginWatched } from './silence.ts';

/**
 * Runs `work` in one transaction. Use only its `sql` inside: the embedded database has one
 * connection, so a query on the pool would wait for ever. For the same reason, never wait in it
 * for a client, a tool, a password hash or the file store.
 *
 * With `splitting`, the embedded database may run `work` again from its start and commit it in pieces. So it
 * must change nothing but the database, and stay within the areas that `db` is `reaching`.
 */
export function transaction<Result>(
  db: Db,
  work: (sql: Sql) => Promise<Result>,
  splitting?: Splitting,
): Promise<Result> {
  const { inPieces } = db as Partial<SplittingPool>;
  if (splitting && inPieces) return inPieces(work, splitting);
  const settings: Record<string, number> = maxWaitMs(db) ? { lock_timeout: maxWaitMs(db) } : {};
  // Stated, because our locks rely on seeing what the previous holder committed.
  return beginWatched(db, 'isolation level read committed', work, settings);
}

/** A lock is waited for as long as a connection is. Zero means no limit. */
export function maxWaitMs(db: Db): number {
  return Math.round(db.options.queue_timeout * 1000);
}

/** Holds a named lock, across servers, until the transaction ends. */
export async function lock(sql: Sql, name: string): Promise<void> {
  claim(sql, [`lock/${name}/`]);
  await sql`select pg_advisory_xact_lock(hashtext('parapet'), hashtext(${name}))`;
}

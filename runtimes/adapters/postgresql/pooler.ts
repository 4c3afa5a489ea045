import { within } from '../../../lib/core/deadline.ts';
import type { Db } from '../../../lib/platform/db.ts';

const ROUNDS = 5;
const TIMEOUT_MS = 10_000;

/** A pooler makes up the process id that it gives its clients. */
async function isPooled(db: Db): Promise<boolean> {
  const result = await db.unsafe<[{ pid: number }]>('select pg_backend_pid() as pid').simple();
  return result[0].pid !== result.state.pid;
}

/** A pooler that keeps prepared statements renames them, so no client sees another's original names. */
async function leaksStatements(db: Db, other: Db): Promise<boolean> {
  for (let round = 0; round < ROUNDS; round++) {
    const text = `select '${crypto.randomUUID()}'`;
    const { statement } = await db.unsafe(text, [], { prepare: true, simple: false });
    const seen = await other`
      select 1 from pg_prepared_statements where name = ${statement.name} and statement = ${text}`;
    if (seen.length > 0) return true;
  }
  return false;
}

/** Such a pooler would otherwise fail a request now and then, and only under load. */
export async function losesPreparedStatements(db: Db, connectUnprepared: () => Db): Promise<boolean> {
  if (!(await isPooled(db))) return false;
  const other = connectUnprepared();
  // In session mode the second client may never get a connection.
  return within(TIMEOUT_MS, leaksStatements(db, other))
    .catch(() => false)
    .finally(() => other.end({ timeout: 0 }));
}

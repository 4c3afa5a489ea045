// A code has six digits, so guesses are counted for the user, wherever they come from, and the wait grows.
// Only someone who has passed the first step can guess, so a stranger cannot lock the user out.
import { Refusal } from '../../core/refusal.ts';
import type { Sql } from '../../platform/db.ts';

const MAX_FAILURES = 10;
const FIRST_WAIT_SECONDS = 300;
const LONGEST_WAIT_SECONDS = 3600;
const KEPT_SECONDS = 24 * 3600;

function keyOf(userId: number): string {
  return `codes of user ${userId}`;
}

/** Call it with the user's row locked, so that guesses are checked and counted one at a time. */
export async function requireGuessAllowed(sql: Sql, userId: number): Promise<void> {
  const [row] = await sql<{ failures: number; secondsSince: number }[]>`
    select failures, floor(${KEPT_SECONDS} - extract(epoch from expires_at - now()))::int as "secondsSince"
    from parapet_sign_in_failures where key = ${keyOf(userId)} and failures >= ${MAX_FAILURES}`;
  if (!row) return;
  const wait = Math.min(FIRST_WAIT_SECONDS * 2 ** (row.failures - MAX_FAILURES), LONGEST_WAIT_SECONDS);
  const seconds = wait - Math.max(row.secondsSince, 0);
  if (seconds <= 0) return;
  const message = `Too many wrong codes; try again in ${seconds} seconds`;
  throw new Refusal('throttled', message, { 'Retry-After': String(seconds) });
}

export async function countWrongCode(sql: Sql, userId: number): Promise<void> {
  await sql`
    insert into parapet_sign_in_failures as f (key, failures, expires_at)
    values (${keyOf(userId)}, 1, now() + ${KEPT_SECONDS} * interval '1 second')
    on conflict (key) do update set expires_at = excluded.expires_at,
      failures = case when f.expires_at > now() then f.failures + 1 else 1 end`;
}

export async function forgetWrongCodes(sql: Sql, userId: number): Promise<void> {
  await sql`delete from parapet_sign_in_failures where key = ${keyOf(userId)}`;
}

import { Refusal } from '../core/refusal.ts';
import { digest, keyedDigest, randomSecret } from '../core/secrets.ts';
import { Semaphore } from '../core/semaphore.ts';
import type { DatabaseSchema } from '../db/migrate.ts';
import { perPool } from '../db/per-pool.ts';
import { reaching } from '../db/pieces.ts';
import { lock, transaction } from '../db/transaction.ts';
import type { Db, Fragment, Sql } from '../platform/db.ts';
import type { Host } from '../platform/host.ts';
import { comparePassword } from './passwords.ts';

const MAX_FAILURES = 10;
const WINDOW_SECONDS = 300;
const MAX_WAITING_CHECKS = 100;
const MARK_LENGTH = 32;

// Hashing is slow on purpose. One hash at a time keeps a flood of guesses from using every core.
const hashingOf = perPool(() => new Semaphore(1));

/** Failures are stored in the database, so that all servers share one count. */
export const signInSchema: DatabaseSchema = {
  component: 'sign-in',
  oldestPostgres: 9.4,
  migrations: [
    {
      name: 'failed sign-ins',
      apply: (sql) => sql`
        create table parapet_sign_in_failures (
          key text primary key,
          failures integer not null,
          expires_at timestamptz not null
        )`,
    },
    {
      name: 'marks of wrong passwords',
      apply: (sql) => sql`alter table parapet_sign_in_failures add column marks text not null default ''`,
    },
  ],
};

function accountPrefix(service: string, username: string): string {
  return digest(JSON.stringify([service, username]));
}

/** Failures are counted per account and address, so an attacker cannot lock an account out. */
export function throttleKey(service: string, username: string, address: string): string {
  return accountPrefix(service, username) + digest(address);
}

/** An expression for the seconds that `key` must still wait, or NULL, to read along with an account. */
export function secondsThrottled(sql: Sql, key: string | Fragment): Fragment {
  return sql`(
    select ceil(extract(epoch from expires_at - now()))::int from parapet_sign_in_failures
    where key = ${key} and failures >= ${MAX_FAILURES} and expires_at > now())`;
}

export function throttled(seconds: number): Refusal {
  const message = `Too many failed sign-ins; try again in ${seconds} seconds`;
  return new Refusal('throttled', message, { 'Retry-After': String(seconds) });
}

export async function requireNotThrottled(sql: Sql, key: string): Promise<void> {
  const [{ seconds }] = await sql<[{ seconds: number | null }]>`
    select ${secondsThrottled(sql, key)} as seconds`;
  if (seconds !== null) throw throttled(seconds);
}

/** Other servers check guesses in parallel, so the limit is checked again before answering. */
function recordOutcome(db: Db, key: string, matches: boolean, mark: string): Promise<void> {
  return transaction(reaching(db, []), async (sql) => {
    await lock(sql, key);
    await requireNotThrottled(sql, key);
    await sql`delete from parapet_sign_in_failures where key = ${key} and (${matches} or expires_at <= now())`;
    if (matches) return;
    const [counted] = await sql<{ marks: string }[]>`
      select marks from parapet_sign_in_failures where key = ${key}`;
    if (counted?.marks.includes(mark)) return;
    const { count } = await sql`
      update parapet_sign_in_failures set failures = failures + 1, marks = marks || ${` ${mark}`} where key = ${key}`;
    if (count > 0) return;
    await sql`
      insert into parapet_sign_in_failures (key, failures, marks, expires_at)
      values (${key}, 1, ${mark}, now() + ${WINDOW_SECONDS} * interval '1 second')`;
  });
}

/**
 * Checks a password against its stored hash, if any, and refuses with 429 after too many failures. With a
 * `secret`, repeats of a wrong password count once on all servers that share it. Repeats are recognised by a
 * keyed digest of the slow hash, so the database alone cannot confirm a guess.
 */
export async function checkPassword(
  { db, hasher }: Pick<Host, 'db' | 'hasher'>,
  key: string,
  password: string,
  storedHash: string | null | undefined,
  secret?: string,
): Promise<boolean> {
  await requireNotThrottled(db, key);
  const hashing = hashingOf(db);
  if (hashing.waiting >= MAX_WAITING_CHECKS) {
    throw new Refusal('throttled', 'Too many sign-ins at once; try again shortly', { 'Retry-After': '5' });
  }
  return hashing.take(async () => {
    // Checked again, because concurrent guesses all passed the check above.
    await requireNotThrottled(db, key);
    const { matches, derived } = await comparePassword(hasher, password, storedHash);
    const mark = secret ? keyedDigest(secret, `failure ${key} ${derived}`) : randomSecret(MARK_LENGTH);
    await recordOutcome(db, key, matches, mark.slice(0, MARK_LENGTH));
    return matches;
  });
}

/** Counts a wrong guess at a random secret. A right one clears nothing, or its holder could guess for ever. */
export function countFailure(db: Db, key: string): Promise<void> {
  return recordOutcome(db, key, false, randomSecret(MARK_LENGTH));
}

/** Lets an account try again at once, from any address. */
export async function forgetFailures(sql: Sql, service: string, username: string): Promise<void> {
  await sql`delete from parapet_sign_in_failures where strpos(key, ${accountPrefix(service, username)}) = 1`;
}

export async function forgetOldFailures(sql: Sql): Promise<void> {
  await sql`delete from parapet_sign_in_failures where expires_at <= now()`;
}

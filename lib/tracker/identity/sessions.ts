import { Refusal } from '../../http/errors.ts';
import type { Sql } from '../../platform/db.ts';
import type { Host } from '../../platform/host.ts';
import { digest, randomSecret } from '../../sign-in/secrets.ts';
import { checkPassword, throttleKey } from '../../sign-in/throttle.ts';
import { type Member, members } from './caller.ts';
import type { SignInInput } from './schemas.ts';
import { SESSION_SECONDS } from './session-cookie.ts';
import { findUser, foldUsername, type StoredUser } from './users.ts';

/** One answer for an unknown user, a wrong password and a missing membership. */
function signInFailed(): Refusal {
  return new Refusal('unauthenticated', 'The username, password or organization is wrong');
}

export async function verifyUser(
  host: Pick<Host, 'db' | 'hasher'>,
  address: string,
  { username, password }: SignInInput,
): Promise<StoredUser> {
  const user = await findUser(host.db, username);
  const key = throttleKey('tracker', foldUsername(username), address);
  if (!(await checkPassword(host, key, password, user?.password_hash)) || !user) throw signInFailed();
  return user;
}

/** The user's membership in the organization with that slug, or else their oldest. */
export async function chooseMembership(
  sql: Sql,
  user: StoredUser,
  slug: string | null | undefined,
): Promise<Member> {
  // A password reset that lands while the old password is being checked must still end this sign-in.
  const unchanged = await sql`
    select from tracker_users where id = ${user.id} and password_hash = ${user.password_hash} for share`;
  const [member] = await sql<Member[]>`
    select "user", org, role from ${members(sql)} m
    where user_id = ${user.id} ${slug ? sql`and org->>'slug' = ${slug.trim().toLowerCase()}` : sql``}
    order by joined_at, org_id limit 1`;
  if (!member || unchanged.length === 0) throw signInFailed();
  return member;
}

/** Returns the new session's token. The session that the browser held before ends. */
export async function startSession(
  sql: Sql,
  { user, org }: Member,
  previousToken: string | undefined,
): Promise<string> {
  await endSession(sql, previousToken);
  const token = randomSecret(43);
  await sql`
    insert into tracker_sessions (digest, org_id, user_id, expires_at)
    values (${digest(token)}, ${org.id}, ${user.id}, now() + ${SESSION_SECONDS} * interval '1 second')`;
  return token;
}

export async function endSession(sql: Sql, token: string | undefined): Promise<void> {
  if (token) await sql`delete from tracker_sessions where digest = ${digest(token)}`;
}

export async function forgetExpiredSessions(sql: Sql): Promise<void> {
  await sql`delete from tracker_sessions where expires_at <= now()`;
}

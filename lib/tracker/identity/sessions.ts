import { Refusal } from '../../core/refusal.ts';
import { digest, randomSecret } from '../../core/secrets.ts';
import type { Sql } from '../../platform/db.ts';
import type { Host } from '../../platform/host.ts';
import { type Caller, type Member, requireSession } from '../operations/caller.ts';
import { notFound } from '../operations/resources.ts';
import { actingIn, members } from './authenticate.ts';
import { userWithPassword } from './passwords.ts';
import type { SignInInput } from './schemas.ts';
import { SESSION_SECONDS } from './session-cookie.ts';
import type { StoredUser } from './users.ts';

const WAITING_SECONDS = 600;
const RECENT_MINUTES = 10;

/** One answer for an unknown user, a wrong password and a wrong organization. */
function signInFailed(): Refusal {
  return new Refusal('unauthenticated', 'The username, password or organization is wrong');
}

export async function verifyUser(
  host: Pick<Host, 'db' | 'hasher'>,
  address: string,
  { username, password }: SignInInput,
): Promise<StoredUser> {
  const user = await userWithPassword(host, address, username, password);
  if (!user) throw signInFailed();
  return user;
}

/** Keeps a membership from being removed while a session is tied to it. False if it is already gone. */
export async function holdMembership(sql: Sql, { org, user }: Member): Promise<boolean> {
  const held = await sql`
    select from tracker_members where org_id = ${org.id} and user_id = ${user.id} for key share`;
  return held.length > 0;
}

/** The user's membership in the organization with that slug, or else the preferred one, or else their oldest. */
export async function chooseMembership(
  sql: Sql,
  user: StoredUser,
  { org: slug, preferred_org }: SignInInput,
): Promise<Member> {
  // Fails if the password was reset while the old one was being checked.
  const unchanged = await sql`
    select from tracker_users where id = ${user.id} and password_hash = ${user.password_hash} for share`;
  const [member] = await sql<Member[]>`
    select "user", org, role from ${members(sql)} m
    where user_id = ${user.id} ${slug ? sql`and org->>'slug' = ${slug.trim().toLowerCase()}` : sql``}
    order by org_id = ${preferred_org ?? 0} desc, joined_at, org_id limit 1`;
  if (unchanged.length === 0) throw signInFailed();
  if (!member || !(await holdMembership(sql, member))) throw signInFailed();
  return member;
}

/**
 * The only way to a session; returns its token. The session that the browser held before ends. If the user
 * has a second factor and `gaveCode` is false, the session is short and good only for `POST /session/code`.
 */
export async function startSession(
  sql: Sql,
  { user, org }: Pick<Member, 'user' | 'org'>,
  previousToken: string | undefined,
  gaveCode = false,
): Promise<string> {
  // Locked, so that an enrolment either is seen here or ends this session.
  const [{ enrolled }] = await sql<[{ enrolled: boolean }]>`
    select totp_secret is not null as enrolled from tracker_users where id = ${user.id} for share`;
  const waits = enrolled && !gaveCode;
  await endSession(sql, previousToken);
  const token = randomSecret(43);
  await sql`
    insert into tracker_sessions (digest, org_id, user_id, waits_for_code, expires_at)
    values (${digest(token)}, ${org.id}, ${user.id}, ${waits},
      now() + ${waits ? WAITING_SECONDS : SESSION_SECONDS} * interval '1 second')`;
  return token;
}

/** Stands in for the password of a user who has none. */
export async function requireRecentSignIn(sql: Sql, sessionId: number): Promise<void> {
  const recent = await sql`
    select from tracker_sessions
    where id = ${sessionId} and created_at > now() - ${RECENT_MINUTES} * interval '1 minute'`;
  if (recent.length > 0) return;
  throw new Refusal('forbidden', `Sign out and in again, then do this within ${RECENT_MINUTES} minutes`);
}

export async function switchOrg(sql: Sql, caller: Caller, orgId: number): Promise<Caller> {
  const sessionId = requireSession(caller, 'switch');
  const switched = await actingIn(sql, caller, orgId);
  if (!(await holdMembership(sql, switched))) throw notFound('org', orgId);
  await sql`update tracker_sessions set org_id = ${orgId} where id = ${sessionId}`;
  return switched;
}

export async function endSession(sql: Sql, token: string | undefined): Promise<void> {
  if (token) await sql`delete from tracker_sessions where digest = ${digest(token)}`;
}

export async function forgetExpiredSessions(sql: Sql): Promise<void> {
  await sql`delete from tracker_sessions where expires_at <= now()`;
}

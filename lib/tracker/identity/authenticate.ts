import { unlessDiskFull } from '../../core/disk-full.ts';
import { Refusal } from '../../core/refusal.ts';
import { digest } from '../../core/secrets.ts';
import type { Fragment, Sql } from '../../platform/db.ts';
import type { Caller, CallerKey, Member } from '../operations/caller.ts';
import { found } from '../operations/resources.ts';
import { atLeast, lowerOf, type Role } from '../operations/roles.ts';
import { enrolmentNeeded } from '../second-factor/requirement.ts';
import { sessionTokenOf } from './session-cookie.ts';

const CHALLENGE = { 'WWW-Authenticate': 'Bearer realm="parapet"' };

function unauthenticated(message: string): Refusal {
  return new Refusal('unauthenticated', message, CHALLENGE);
}

export function sessionEnded(): Refusal {
  return unauthenticated('The session has ended; sign in again');
}

export function codeNeeded(
  message = 'This account has a second factor; give a code to finish signing in',
  headers: Record<string, string> = {},
): Refusal {
  return new Refusal('unauthenticated', message, { ...CHALLENGE, ...headers }, { needs: 'code' });
}

/** A subquery of every `Member`, with `org_id`, `user_id` and `joined_at` to join and order by. */
export function members(sql: Sql): Fragment {
  return sql`(
    select m.org_id, m.user_id, m.created_at as joined_at, m.role,
      o.require_second_factor and u.totp_secret is null as "mustEnrol",
      json_build_object('id', u.id, 'username', u.username) as "user",
      json_build_object('id', o.id, 'slug', o.slug, 'name', o.name) as org
    from tracker_members m
    join tracker_users u on u.id = m.user_id
    join tracker_orgs o on o.id = m.org_id)`;
}

async function callerOfKey(sql: Sql, secret: string, notesUse: boolean): Promise<Caller> {
  const [row] = await sql<(Member & CallerKey & { keyRole: Role; expired: boolean; useIsNews: boolean })[]>`
    select m."user", m.org, m.role, k.id, k.name, k.role as "keyRole", k.pentest_id as "pentestId",
      k.can_change_scope as "canChangeScope", k.can_publish as "canPublish",
      k.expires_at as "expiresAt", k.expires_at <= now() as expired,
      coalesce(k.last_used_at < now() - interval '5 minutes', true) as "useIsNews"
    from tracker_api_keys k join ${members(sql)} m using (org_id, user_id)
    where k.digest = ${digest(secret)}`;
  if (!row) throw unauthenticated('The API key is unknown or was revoked');
  const { user, org, role, keyRole, expired, useIsNews, ...key } = row;
  if (expired) throw unauthenticated('The API key has expired');
  if (useIsNews && notesUse)
    await sql`update tracker_api_keys set last_used_at = now() where id = ${key.id}`.catch(unlessDiskFull);
  return { user, org, role: lowerOf(role, keyRole), key };
}

async function callerOfSession(sql: Sql, token: string): Promise<Caller> {
  const [row] = await sql<(Caller & { waits: boolean })[]>`
    select m."user", m.org, m.role, m."mustEnrol", s.id as "sessionId", s.waits_for_code as waits
    from tracker_sessions s join ${members(sql)} m using (org_id, user_id)
    where s.digest = ${digest(token)} and s.expires_at > now()`;
  if (!row) throw sessionEnded();
  const { waits, ...caller } = row;
  if (waits) throw codeNeeded();
  return caller;
}

/** Reads the membership on every request, so a revocation or a new role takes effect at once. */
export function authenticate(sql: Sql, request: Request, { notesUse = true } = {}): Promise<Caller> {
  const authorization = request.headers.get('Authorization');
  const secret = /^Bearer +(parapet_\w+)$/i.exec(authorization ?? '')?.[1];
  if (secret) return callerOfKey(sql, secret, notesUse);

  // A browser repeats Basic credentials that a proxy or the TAXII service asked for.
  const token = /^Bearer/i.test(authorization ?? '') ? undefined : sessionTokenOf(request);
  if (token) return callerOfSession(sql, token);
  throw unauthenticated('Sign in, or send an API key as "Authorization: Bearer parapet_..."');
}

/** The same caller in another of their organizations. */
export async function actingIn(sql: Sql, caller: Caller, orgId: number): Promise<Caller> {
  if (orgId === caller.org.id) return caller;
  const rows = await sql<Member[]>`
    select "user", org, role, "mustEnrol" from ${members(sql)} m
    where org_id = ${orgId} and user_id = ${caller.user.id}`;
  return { ...caller, ...found(rows, 'org', orgId) };
}

/** Checks the caller again, since their role, key or session may have changed during a slow request. */
export async function confirmCaller(sql: Sql, caller: Caller, request: Request): Promise<void> {
  // A change that wrote to the key's row could not be split.
  const again = await authenticate(sql, request, { notesUse: false });
  const { role, mustEnrol } = await actingIn(sql, again, caller.org.id);
  if (mustEnrol && !caller.mustEnrol) throw enrolmentNeeded(caller);
  if (!atLeast(role, caller.role)) throw new Refusal('forbidden', `Your role has just changed to ${role}`);
}

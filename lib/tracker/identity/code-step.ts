// The second step of signing in, for a user who has a second factor.

import { digest } from '../../core/secrets.ts';
import { reaching } from '../../db/pieces.ts';
import { transaction } from '../../db/transaction.ts';
import type { Db, Sql } from '../../platform/db.ts';
import type { Member } from '../operations/caller.ts';
import type { Call } from '../operations/definition.ts';
import { spendCode } from '../second-factor/codes.ts';
import { hasSecondFactor } from '../second-factor/enrolment.ts';
import { codeNeeded, members, sessionEnded } from './authenticate.ts';
import type { SignInInput } from './schemas.ts';
import { sessionTokenOf, setSessionCookie } from './session-cookie.ts';
import { chooseMembership, holdMembership, startSession } from './sessions.ts';
import type { StoredUser } from './users.ts';

/**
 * After a right password: whether a code was needed, and spent. Without one it starts a waiting session and
 * refuses, so that neither a program nor the audit log takes the user for signed in.
 */
export async function checkSignInCode(
  { db, request, peer, body }: Pick<Call, 'request' | 'peer'> & { db: Db; body: SignInInput },
  user: StoredUser,
): Promise<boolean> {
  if (!(await hasSecondFactor(db, user.id))) return false;
  if (body.code) {
    // A wrong organization must not cost a recovery code.
    await chooseMembership(db, user, body);
    await spendCode(db, user.id, body.code, codeNeeded);
    return true;
  }
  const token = await transaction(reaching(db, []), async (sql) =>
    startSession(sql, await chooseMembership(sql, user, body), sessionTokenOf(request)),
  );
  const headers = new Headers();
  setSessionCookie(headers, peer, token);
  throw codeNeeded(undefined, Object.fromEntries(headers));
}

async function waitingMember(sql: Sql, request: Request): Promise<Member> {
  const [member] = await sql<Member[]>`
    select m."user", m.org, m.role from tracker_sessions s join ${members(sql)} m using (org_id, user_id)
    where s.digest = ${digest(sessionTokenOf(request) ?? '')} and s.waits_for_code and s.expires_at > now()`;
  if (!member) throw sessionEnded();
  return member;
}

/** Returns whom the request's session waits for. */
export async function checkAwaitedCode(db: Db, request: Request, code: string): Promise<Member> {
  const member = await waitingMember(db, request);
  await spendCode(db, member.user.id, code, codeNeeded);
  return member;
}

/** Fails if a reset or a removal ended the waiting session while its code was being checked. */
export async function confirmStillWaiting(sql: Sql, request: Request, member: Member): Promise<Member> {
  await sql`select from tracker_users where id = ${member.user.id} for share`;
  await holdMembership(sql, member);
  return waitingMember(sql, request);
}

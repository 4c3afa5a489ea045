import { Refusal } from '../../core/refusal.ts';
import type { Db, Sql } from '../../platform/db.ts';
import type { Caller } from '../operations/caller.ts';
import { forgetWrongCodes } from './code-throttle.ts';
import { checkFirstCode, lockFactor, notEnrolled } from './codes.ts';
import { deleteRecoveryCodes, replaceRecoveryCodes } from './recovery-codes.ts';
import type { Offer } from './schemas.ts';
import { enrolmentUri, newSecret } from './totp.ts';

export interface FirstCode {
  secret: string;
  step: number;
}

export async function hasSecondFactor(sql: Sql, userId: number): Promise<boolean> {
  return (await sql`select from tracker_users where id = ${userId} and totp_secret is not null`).length > 0;
}

/** A key must not be able to lock its issuer out, or to weaken their sign-in. */
export function ownSession({ sessionId }: Caller): number {
  if (sessionId !== undefined) return sessionId;
  throw new Refusal('forbidden', 'An API key cannot change a second factor; sign in to do that');
}

function alreadyEnrolled(): Refusal {
  return new Refusal('conflict', 'This account already has a second factor; switch that off first');
}

/** The secret stays with the session, and changes nothing until its first code is given. */
export async function offerSecret(sql: Sql, caller: Caller, hostname: string): Promise<Offer> {
  if (await hasSecondFactor(sql, caller.user.id)) throw alreadyEnrolled();
  const secret = newSecret();
  await sql`update tracker_sessions set offered_secret = ${secret} where id = ${ownSession(caller)}`;
  return { secret, uri: enrolmentUri(secret, `${caller.user.username} (${hostname})`) };
}

export async function prepareEnrolment(db: Db, caller: Caller, code: string): Promise<FirstCode> {
  const [session] = await db<{ secret: string | null }[]>`
    select offered_secret as secret from tracker_sessions where id = ${ownSession(caller)}`;
  if (await hasSecondFactor(db, caller.user.id)) throw alreadyEnrolled();
  if (!session?.secret) throw new Refusal('conflict', 'This session has not begun to set up a second factor');
  return { secret: session.secret, step: await checkFirstCode(db, caller.user.id, session.secret, code) };
}

async function endOtherSessions(sql: Sql, userId: number, sessionId: number | undefined): Promise<void> {
  await sql`delete from tracker_sessions where user_id = ${userId} and id is distinct from ${sessionId ?? null}`;
}

/** Returns the recovery codes. The user's other sessions end, since they gave no code. */
export async function enrol(sql: Sql, caller: Caller, { secret, step }: FirstCode): Promise<string[]> {
  const { id } = caller.user;
  if ((await lockFactor(sql, id)).secret) throw alreadyEnrolled();
  const { count } =
    await sql`update tracker_sessions set offered_secret = null where id = ${ownSession(caller)}`;
  if (count === 0) throw new Refusal('unauthenticated', 'The session has ended; sign in again');
  await sql`update tracker_users set totp_secret = ${secret}, totp_step = ${step} where id = ${id}`;
  await endOtherSessions(sql, id, caller.sessionId);
  return replaceRecoveryCodes(sql, id);
}

export async function renewRecoveryCodes(sql: Sql, userId: number): Promise<string[]> {
  if (!(await lockFactor(sql, userId)).secret) throw notEnrolled();
  return replaceRecoveryCodes(sql, userId);
}

/** Ends the user's sessions but `keptSessionId`, since a lost device may hold one. */
export async function removeSecondFactor(sql: Sql, userId: number, keptSessionId?: number): Promise<void> {
  if (!(await lockFactor(sql, userId)).secret) throw notEnrolled();
  await sql`update tracker_users set totp_secret = null, totp_step = null where id = ${userId}`;
  await deleteRecoveryCodes(sql, userId);
  await forgetWrongCodes(sql, userId);
  await endOtherSessions(sql, userId, keptSessionId);
}

import { Refusal } from '../../core/refusal.ts';
import type { Sql } from '../../platform/db.ts';
import type { Caller } from '../operations/caller.ts';
import { operation } from '../operations/definition.ts';
import type { TrackerHost } from '../operations/host.ts';
import { spendCode } from '../second-factor/codes.ts';
import {
  enrol,
  offerSecret,
  ownSession,
  prepareEnrolment,
  removeSecondFactor,
  renewRecoveryCodes,
} from '../second-factor/enrolment.ts';
import {
  codeInput,
  offerInput,
  offerSchema,
  recoveryCodesSchema,
  type SecondFactorStatus,
  statusSchema,
} from '../second-factor/schemas.ts';
import { userWithPassword } from './passwords.ts';
import { requireRecentSignIn } from './sessions.ts';

async function statusOf(
  sql: Sql,
  { user }: Caller,
  { settings }: Pick<TrackerHost, 'settings'>,
): Promise<SecondFactorStatus> {
  const issuer = settings.oidc.issuer ? new URL(settings.oidc.issuer).href : null;
  // With passwords off, someone who is not linked yet cannot sign in again, so the password is their only proof.
  const [status] = await sql<[SecondFactorStatus]>`
    select totp_secret is not null as enabled,
      (select count(*)::int from tracker_recovery_codes where user_id = u.id) as recovery_codes_left,
      password_hash is not null and (${settings.password_sign_in} or not exists (
        select from tracker_user_identities where user_id = u.id and issuer = ${issuer})) as needs_password
    from tracker_users u where id = ${user.id}`;
  return status;
}

/** Whoever finds a browser that is signed in must not be able to put their own device on the account. */
async function requireProof(
  host: TrackerHost,
  address: string,
  caller: Caller,
  password?: string,
): Promise<void> {
  const sessionId = ownSession(caller);
  if (!(await statusOf(host.db, caller, host)).needs_password) return requireRecentSignIn(host.db, sessionId);
  if (!password) throw new Refusal('invalid', 'password is required');
  if (!(await userWithPassword(host, address, caller.user.username, password)))
    throw new Refusal('forbidden', 'password is wrong');
}

export const secondFactorOperations = [
  operation({
    route: 'GET /account/second-factor',
    summary: 'Whether you have a second factor',
    role: 'viewer',
    reply: statusSchema,
    handle: ({ sql, caller, host }) => statusOf(sql, caller, host),
  }),
  operation({
    route: 'POST /account/second-factor',
    summary: 'Begin to set up a second factor, and get the key for an authenticator app',
    role: 'viewer',
    body: offerInput,
    reply: offerSchema,
    prepare: ({ db, host, peer, caller, body }) =>
      requireProof({ ...host, db }, peer.address, caller, body.password),
    handle: ({ sql, caller, peer }) => offerSecret(sql, caller, new URL(peer.baseUrl).hostname),
  }),
  operation({
    route: 'POST /account/second-factor/confirm',
    summary: 'Switch the second factor on with its first code, and end your other sessions',
    role: 'viewer',
    body: codeInput,
    reply: recoveryCodesSchema,
    prepare: ({ db, caller, body }) => prepareEnrolment(db, caller, body.code),
    handle: async ({ sql, caller, prepared }) => ({ recovery_codes: await enrol(sql, caller, prepared) }),
  }),
  operation({
    route: 'POST /account/second-factor/recovery-codes',
    summary: 'Replace your recovery codes',
    role: 'viewer',
    body: codeInput,
    reply: recoveryCodesSchema,
    prepare: ({ db, caller, body }) => {
      ownSession(caller);
      return spendCode(db, caller.user.id, body.code);
    },
    handle: async ({ sql, caller }) => ({ recovery_codes: await renewRecoveryCodes(sql, caller.user.id) }),
  }),
  operation({
    route: 'POST /account/second-factor/disable',
    summary: 'Switch your second factor off, and end your other sessions',
    role: 'viewer',
    body: codeInput,
    prepare: ({ db, caller, body }) => {
      ownSession(caller);
      return spendCode(db, caller.user.id, body.code);
    },
    handle: ({ sql, caller }) => removeSecondFactor(sql, caller.user.id, caller.sessionId),
  }),
];

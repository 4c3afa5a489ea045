import { z } from 'zod';
import type { Sql } from '../../platform/db.ts';
import { hashPassword } from '../../sign-in/passwords.ts';
import type { Caller, Member } from '../operations/caller.ts';
import { mustPropose } from '../operations/caller.ts';
import { type Call, operation } from '../operations/definition.ts';
import { engagementRolesOf } from '../operations/engagement-role.ts';
import type { TrackerHost } from '../operations/host.ts';
import { hasFullAccess } from '../operations/visibility.ts';
import { lacksRequiredFactor } from '../second-factor/requirement.ts';
import { codeInput } from '../second-factor/schemas.ts';
import { createFirstOwner, needsSetupToken, requireNoUsers, requireSetupToken } from './bootstrap.ts';
import { checkAwaitedCode, checkSignInCode, confirmStillWaiting } from './code-step.ts';
import { requirePasswordSignIn } from './password-switch.ts';
import { changePassword, preparePasswordChange } from './passwords.ts';
import {
  bootstrapInput,
  type Identity,
  identitySchema,
  orgChoice,
  passwordInput,
  signInInput,
} from './schemas.ts';
import { sessionTokenOf, setSessionCookie } from './session-cookie.ts';
import { chooseMembership, endSession, startSession, switchOrg, verifyUser } from './sessions.ts';
import { needsSetup } from './users.ts';

export async function identityOf(
  sql: Sql,
  caller: Caller,
  host: Pick<TrackerHost, 'binaryPath' | 'settings' | 'folderOpener'>,
): Promise<Identity> {
  const { user, org, role, key, mustEnrol = false } = caller;
  const auth = key ? 'api_key' : 'session';
  const can_reveal = Boolean(
    host.settings.local_open && host.folderOpener && role !== 'viewer' && !key?.pentestId,
  );
  return {
    user,
    org,
    role,
    access: (await hasFullAccess(sql, caller)) ? 'all' : 'assigned',
    pentest_roles: Object.fromEntries(await engagementRolesOf(sql, caller)),
    auth,
    pentest_id: key?.pentestId ?? null,
    must_propose: mustPropose({ key }),
    must_enrol: mustEnrol,
    binary_path: host.binaryPath ?? null,
    can_reveal,
    max_upload_bytes: host.settings.max_upload_bytes,
  };
}

export async function signIn(
  call: Pick<Call, 'request' | 'peer' | 'host' | 'replyHeaders'> & { sql: Sql },
  member: Member,
  gaveCode = false,
): Promise<Identity> {
  const token = await startSession(call.sql, member, sessionTokenOf(call.request), gaveCode);
  setSessionCookie(call.replyHeaders, call.peer, token);
  return identityOf(
    call.sql,
    { ...member, mustEnrol: await lacksRequiredFactor(call.sql, member) },
    call.host,
  );
}

export const sessionOperations = [
  operation({
    route: 'GET /bootstrap',
    summary: 'Whether first-run set-up is still to do, and the ways to sign in',
    role: 'public',
    reply: z.object({
      needs_setup: z.boolean(),
      needs_setup_token: z.boolean().optional(),
      single_sign_on: z
        .object({ name: z.string(), password_sign_in: z.boolean() })
        .optional()
        .describe('Only on a server with an identity provider'),
    }),
    handle: async ({ sql, host, peer }) => {
      const needs_setup = await needsSetup(sql);
      const { oidc, password_sign_in } = host.settings;
      return {
        needs_setup,
        ...(needs_setup && needsSetupToken(host, peer) && { needs_setup_token: true }),
        ...(oidc.issuer && { single_sign_on: { name: oidc.name, password_sign_in } }),
      };
    },
  }),
  operation({
    route: 'POST /bootstrap',
    summary: 'Create the first organization and its owner, and sign in',
    role: 'public',
    body: bootstrapInput,
    reply: identitySchema,
    status: 201,
    prepare: async ({ db, host, peer, body }) => {
      await requireNoUsers(db);
      requireSetupToken(host, peer, body.setup_token);
      return hashPassword(host.hasher, body.password);
    },
    handle: async (call) => signIn(call, await createFirstOwner(call.sql, call.body, call.prepared)),
  }),
  operation({
    route: 'POST /session',
    summary: 'Sign in',
    role: 'public',
    body: signInInput,
    reply: identitySchema,
    prepare: async ({ db, host, request, peer, body }) => {
      requirePasswordSignIn(host.settings);
      const user = await verifyUser({ ...host, db }, peer.address, body);
      return { user, gaveCode: await checkSignInCode({ db, request, peer, body }, user) };
    },
    handle: async ({ prepared: { user, gaveCode }, ...call }) =>
      signIn(call, await chooseMembership(call.sql, user, call.body), gaveCode),
  }),
  operation({
    route: 'POST /session/code',
    summary: "Finish a sign-in that waits for the second factor's code",
    role: 'public',
    body: codeInput,
    reply: identitySchema,
    prepare: ({ db, request, body }) => checkAwaitedCode(db, request, body.code),
    handle: async (call) =>
      signIn(call, await confirmStillWaiting(call.sql, call.request, call.prepared), true),
  }),
  operation({
    route: 'DELETE /session',
    summary: 'Sign out',
    role: 'viewer',
    handle: async ({ sql, request, peer, replyHeaders }) => {
      await endSession(sql, sessionTokenOf(request));
      setSessionCookie(replyHeaders, peer, '');
    },
  }),
  operation({
    route: 'POST /session/org',
    summary: 'Switch the session to another of your organizations',
    role: 'viewer',
    body: orgChoice,
    reply: identitySchema,
    handle: async ({ sql, caller, body, host }) =>
      identityOf(sql, await switchOrg(sql, caller, body.org_id), host),
  }),
  operation({
    route: 'POST /account/password',
    summary: 'Change your password, and end your other sessions',
    role: 'viewer',
    body: passwordInput,
    prepare: ({ db, host, peer, caller, body }) => {
      requirePasswordSignIn(host.settings);
      return preparePasswordChange({ ...host, db }, peer.address, caller, body);
    },
    handle: ({ sql, caller, prepared }) => changePassword(sql, caller, prepared),
  }),
  operation({
    route: 'GET /me',
    summary: 'The current user, organization and role',
    role: 'viewer',
    agents: true,
    reply: identitySchema,
    handle: ({ sql, caller, host }) => identityOf(sql, caller, host),
  }),
];

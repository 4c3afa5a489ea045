import { hashPassword } from '../../sign-in/passwords.ts';
import { requirePasswordSignIn } from '../identity/password-switch.ts';
import { identitySchema } from '../identity/schemas.ts';
import { identityOf, signIn } from '../identity/session-routes.ts';
import { switchOrg } from '../identity/sessions.ts';
import { createUser } from '../identity/users.ts';
import { requireSession } from '../operations/caller.ts';
import { operation } from '../operations/definition.ts';
import { confirmProof, proveAccount } from './own-account.ts';
import { readInvitation, redeemInvitation } from './redeem.ts';
import { newAccountInput, offerSchema, ownAccountInput, tokenInput } from './schemas.ts';

export const acceptOperations = [
  operation({
    route: 'POST /invitations/preview',
    summary: 'Read what an invitation offers, without using it',
    role: 'public',
    onlyReads: true,
    body: tokenInput,
    reply: offerSchema,
    prepare: ({ db, peer, body }) => readInvitation(db, peer.address, body.token),
    handle: async ({ prepared }) => prepared,
  }),
  operation({
    route: 'POST /invitations/accept',
    summary: 'Accept an invitation with a new account, and sign in',
    role: 'public',
    body: newAccountInput,
    reply: identitySchema,
    status: 201,
    prepare: async ({ db, host, peer, body }) => {
      requirePasswordSignIn(host.settings);
      await readInvitation(db, peer.address, body.token);
      return hashPassword(host.hasher, body.password);
    },
    handle: async (call) => {
      const { sql, peer, body, prepared } = call;
      const user = await createUser(sql, body.username, prepared);
      return signIn(call, await redeemInvitation(sql, peer.address, body.token, user));
    },
  }),
  operation({
    route: 'POST /invitations/sign-in',
    summary: 'Accept an invitation with the account that you have, and sign in',
    role: 'public',
    body: ownAccountInput,
    reply: identitySchema,
    prepare: ({ db, host, peer, body }) => {
      requirePasswordSignIn(host.settings);
      return proveAccount({ ...host, db }, peer.address, body);
    },
    handle: async (call) => {
      const { sql, peer, body, prepared } = call;
      await confirmProof(sql, prepared);
      const member = await redeemInvitation(sql, peer.address, body.token, prepared.user);
      return signIn(call, member, prepared.gaveCode);
    },
  }),
  operation({
    route: 'POST /session/invitation',
    summary: 'Accept an invitation as the signed-in user, and switch to its organization',
    role: 'viewer',
    body: tokenInput,
    reply: identitySchema,
    prepare: ({ db, caller, peer, body }) => {
      requireSession(caller, 'accept an invitation');
      return readInvitation(db, peer.address, body.token);
    },
    handle: async ({ sql, caller, host, peer, body }) => {
      const { org } = await redeemInvitation(sql, peer.address, body.token, caller.user);
      return identityOf(sql, await switchOrg(sql, caller, org.id), host);
    },
  }),
];

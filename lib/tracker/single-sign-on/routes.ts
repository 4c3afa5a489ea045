import { identitySchema } from '../identity/schemas.ts';
import { signIn } from '../identity/session-routes.ts';
import { readInvitation, redeemInvitation } from '../invitations/redeem.ts';
import { operation } from '../operations/definition.ts';
import { begin, finish } from './flow.ts';
import { memberOf } from './identities.ts';
import { invitedUser } from './newcomers.ts';
import { departureInput, departureSchema, joinInput, signOnInput } from './schemas.ts';

export const signOnOperations = [
  operation({
    route: 'POST /single-sign-on',
    summary: 'Begin to sign in, or to accept an invitation, through the identity provider',
    role: 'public',
    onlyReads: true,
    body: departureInput,
    reply: departureSchema,
    prepare: (call) => begin(call, null, call.body.ask_again),
    handle: async ({ prepared }) => prepared,
  }),
  operation({
    route: 'POST /single-sign-on/session',
    summary: "Sign in with the identity provider's answer",
    role: 'public',
    body: signOnInput,
    reply: identitySchema,
    prepare: (call) => finish(call, null, call.body.response),
    handle: async (call) => signIn(call, await memberOf(call.sql, call.prepared, call.body.preferred_org)),
  }),
  operation({
    route: 'POST /single-sign-on/invitation',
    summary: "Accept an invitation with the identity provider's answer, and sign in",
    role: 'public',
    body: joinInput,
    reply: identitySchema,
    prepare: async (call) => {
      await readInvitation(call.db, call.peer.address, call.body.token);
      return finish(call, null, call.body.response);
    },
    handle: async (call) => {
      const { sql, peer, body, prepared } = call;
      const user = await invitedUser(sql, prepared, body.username);
      return signIn(call, await redeemInvitation(sql, peer.address, body.token, user));
    },
  }),
];

import { Refusal } from '../../core/refusal.ts';
import { userWithPassword } from '../identity/passwords.ts';
import { requireSession } from '../operations/caller.ts';
import { operation } from '../operations/definition.ts';
import { begin, finish } from './flow.ts';
import { getAccount, link, requireAnotherWayIn, unlink } from './identities.ts';
import { accountSchema, departureSchema, linkInput, returnInput } from './schemas.ts';

export const linkOperations = [
  operation({
    route: 'GET /account/identity',
    summary: 'Your account at the identity provider, if you have linked one',
    role: 'viewer',
    reply: accountSchema,
    handle: ({ sql, host, caller }) => getAccount(sql, host.settings, caller.user),
  }),
  operation({
    route: 'POST /account/identity/start',
    summary: 'Begin to link your account at the identity provider',
    role: 'viewer',
    onlyReads: true,
    body: linkInput,
    reply: departureSchema,
    // A password still proves who it is where it no longer signs in, as it must for the first owner.
    prepare: async (call) => {
      const { db, host, peer, caller, body } = call;
      const sessionId = requireSession(caller, 'link an account');
      if (
        !(await userWithPassword({ ...host, db }, peer.address, caller.user.username, body.current_password))
      )
        throw new Refusal('forbidden', 'current_password is wrong');
      return begin(call, sessionId, true);
    },
    handle: async ({ prepared }) => prepared,
  }),
  operation({
    route: 'PUT /account/identity',
    summary: "Link the account in the identity provider's answer",
    role: 'viewer',
    body: returnInput,
    reply: accountSchema,
    prepare: (call) => finish(call, requireSession(call.caller, 'link an account'), call.body.response),
    handle: async ({ sql, host, caller, prepared }) => {
      await link(sql, caller.user, prepared);
      return getAccount(sql, host.settings, caller.user);
    },
  }),
  operation({
    route: 'DELETE /account/identity',
    summary: 'Unlink your account at the identity provider, and end your other sessions',
    role: 'viewer',
    handle: async ({ sql, host, caller }) => {
      const sessionId = requireSession(caller, 'unlink an account');
      await requireAnotherWayIn(sql, host.settings, caller.user);
      await unlink(sql, host.settings, caller.user, sessionId);
    },
  }),
];

import { z } from 'zod';
import { operation } from '../operations/definition.ts';
import { pageOf } from '../operations/lists.ts';
import { acceptOperations } from './accept-routes.ts';
import { linkTo } from './link.ts';
import { invitationInput, invitationQuery, invitationSchema } from './schemas.ts';
import { createInvitation, listInvitations, revokeInvitation } from './service.ts';

export const invitationOperations = [
  operation({
    route: 'GET /orgs/{org_id}/invitations',
    summary: 'List the invitations that can still be used',
    role: 'admin',
    query: invitationQuery,
    reply: pageOf(invitationSchema),
    handle: ({ sql, caller, query }) => listInvitations(sql, caller.org.id, query),
  }),
  operation({
    route: 'POST /orgs/{org_id}/invitations',
    summary: 'Make a link with which one person joins, which is shown only once',
    role: 'admin',
    body: invitationInput,
    reply: invitationSchema.extend({ token: z.string(), url: z.string() }),
    status: 201,
    secretReply: true,
    handle: async ({ sql, caller, body, host, peer }) => {
      const invitation = await createInvitation(sql, caller, body);
      return { ...invitation, url: linkTo(invitation.token, host.settings, peer, body.base_url) };
    },
  }),
  operation({
    route: 'DELETE /orgs/{org_id}/invitations/{invitation_id}',
    summary: 'Revoke an invitation',
    role: 'admin',
    handle: ({ sql, params }) => revokeInvitation(sql, params.invitation_id),
  }),
  ...acceptOperations,
];

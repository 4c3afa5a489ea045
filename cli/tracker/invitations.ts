import { quote } from '../../lib/core/refusal.ts';
import { oneOf } from '../../lib/formats/text/words.ts';
import { type AccessLevel, accessLevels, type Role, roles } from '../../lib/tracker/operations/roles.ts';
import { INVITATION_DAYS } from '../../lib/tracker/vocabularies.ts';
import type { Command } from '../terminal/command.ts';
import { collect, LIST_OPTIONS, queryOf } from './listing.ts';
import { orgIdOf } from './members.ts';
import type { Workspace } from './workspace.ts';

export const invitationCommands: Command<Workspace>[] = [
  {
    name: 'invitation create',
    summary: 'Make a link with which one person joins the organization, and print it once',
    options: {
      '--note <text>': 'Whom it is for. Only admins read it',
      '--role <role>': `${oneOf(roles)} (default: member)`,
      '--access <access>': `Which engagements they see: ${oneOf(accessLevels)} (default: all)`,
      '--expires-at <time>': `Within ${INVITATION_DAYS.most} days (default: in ${INVITATION_DAYS.usual})`,
    },
    examples: ['--note Tom', '--note contractor --role viewer --access assigned'],
    async run(input, output, connect) {
      const body = {
        note: input.text('note'),
        role: input.text('role') as Role | undefined,
        access: input.text('access') as AccessLevel | undefined,
        expires_at: input.instant('expires-at'),
      };
      const { tracker } = await connect();
      const made = await tracker.call('POST /orgs/{org_id}/invitations', {
        org_id: await orgIdOf(tracker),
        body: { ...body, base_url: tracker.http.url },
      });
      if (!output.json)
        output.note(
          `Made invitation ${made.id}, to join as ${made.role} until ${made.expires_at.slice(0, 10)}. It works once, for whoever has the link`,
        );
      output.result(made, made.url);
    },
  },
  {
    name: 'invitation list',
    summary: 'List the invitations that can still be used',
    options: LIST_OPTIONS,
    examples: [''],
    async run(input, output, connect) {
      const { tracker } = await connect();
      const request = { org_id: await orgIdOf(tracker), query: queryOf(input) };
      output.table('invitation', await collect(tracker.items('GET /orgs/{org_id}/invitations', request)), {
        ID: (invitation) => invitation.id,
        ROLE: (invitation) => invitation.role,
        ACCESS: (invitation) => invitation.access,
        BY: (invitation) => invitation.invited_by,
        EXPIRES: (invitation) => invitation.expires_at.slice(0, 10),
        NOTE: (invitation) => invitation.note,
      });
    },
  },
  {
    name: 'invitation revoke',
    operands: '<id>',
    summary: 'Revoke an invitation',
    examples: ['12'],
    async run(input, output, connect) {
      const [typed = ''] = input.operands;
      const { tracker } = await connect();
      const org_id = await orgIdOf(tracker);
      const open = await collect(tracker.items('GET /orgs/{org_id}/invitations', { org_id }));
      const invitation = open.find(({ id }) => String(id) === typed);
      if (!invitation) throw new Error(`No invitation has the id ${quote(typed)}; see "invitation list"`);
      const invitation_id = invitation.id;
      await tracker.call('DELETE /orgs/{org_id}/invitations/{invitation_id}', { org_id, invitation_id });
      output.result(invitation, `Revoked invitation ${invitation_id}`);
    },
  },
];

import type { TrackerClient } from '../../lib/client/tracker.ts';
import { quote } from '../../lib/core/refusal.ts';
import { oneOf } from '../../lib/formats/text/words.ts';
import type { OrgMember } from '../../lib/tracker/identity/org-schemas.ts';
import { type AccessLevel, type Role, roles } from '../../lib/tracker/operations/roles.ts';
import type { Command } from '../terminal/command.ts';
import { UsageError } from '../terminal/failure.ts';
import { readNewPassword } from '../terminal/password.ts';
import { collect, LIST_OPTIONS, queryOf } from './listing.ts';
import type { Workspace } from './workspace.ts';

const ROLES = oneOf(roles);
const ACCESS = 'all, or assigned for only the engagements that they are a member of';

export async function orgIdOf(tracker: TrackerClient): Promise<number> {
  return (await tracker.call('GET /me')).org.id;
}

export async function findMember(tracker: TrackerClient, name = ''): Promise<OrgMember> {
  const org_id = await orgIdOf(tracker);
  const members = await collect(tracker.items('GET /orgs/{org_id}/members', { org_id, query: { q: name } }));
  const member = members.find(({ username }) => username.toLowerCase() === name.toLowerCase());
  if (!member) throw new Error(`No member is called ${quote(name)}; see "member list"`);
  return member;
}

export const memberCommands: Command<Workspace>[] = [
  {
    name: 'member list',
    summary: "List the organization's members",
    options: { '--role <list>': ROLES, ...LIST_OPTIONS },
    examples: ['', '--role admin,owner'],
    async run(input, output, connect) {
      const { tracker } = await connect();
      const request = { org_id: await orgIdOf(tracker), query: queryOf(input, 'role') };
      output.table('member', await collect(tracker.items('GET /orgs/{org_id}/members', request)), {
        ID: (member) => member.id,
        USERNAME: (member) => member.username,
        ROLE: (member) => member.role,
        ACCESS: (member) => member.access,
        JOINED: (member) => member.created_at.slice(0, 10),
        '2FA': (member) => (member.has_second_factor ? 'yes' : 'no'),
      });
    },
  },
  {
    name: 'member add',
    operands: '<username>',
    summary: 'Create a user with a first password, as a member',
    options: {
      '--role <role>': `${ROLES} (default: member)`,
      '--access <access>': `${ACCESS} (default: all)`,
      '--new': 'Create the user, with a first password from standard input or a prompt',
      '--password <password>': 'Create the user, with this first password',
    },
    examples: ['tom --new', 'ann --new --role admin'],
    async run(input, output, connect) {
      const [username = ''] = input.operands;
      const password = input.text('password') ?? (input.flag('new') ? await readNewPassword() : undefined);
      if (password === undefined)
        throw new UsageError('Add --new to create the user, or invite them with "invitation create"');
      const body = {
        username,
        password,
        role: input.text('role') as Role | undefined,
        access: input.text('access') as AccessLevel | undefined,
      };
      const { tracker } = await connect();
      const member = await tracker.call('POST /orgs/{org_id}/members', {
        org_id: await orgIdOf(tracker),
        body,
      });
      output.result(member, `Added ${member.username} as ${member.role}`);
    },
  },
  {
    name: 'member edit',
    operands: '<username>',
    summary: "Change a member's role or access",
    options: { '--role <role>': ROLES, '--access <access>': ACCESS },
    examples: ['tom --role viewer', 'tom --access assigned'],
    async run(input, output, connect) {
      const body = {
        role: input.text('role') as Role | undefined,
        access: input.text('access') as AccessLevel | undefined,
      };
      if (!body.role && !body.access) throw new UsageError('Give --role or --access');
      const { tracker } = await connect();
      const { org_id, user_id } = await findMember(tracker, input.operands[0]);
      const member = await tracker.call('PATCH /orgs/{org_id}/members/{user_id}', { org_id, user_id, body });
      const { username, role, access } = member;
      output.result(
        member,
        ...(body.role ? [`Changed the role of ${username} to ${role}`] : []),
        ...(body.access ? [`Changed the access of ${username} to ${access}`] : []),
      );
    },
  },
  {
    name: 'member remove',
    operands: '<username>',
    summary: 'Remove a member, with their sessions and API keys',
    options: { '--yes': 'Confirm it (required)' },
    examples: ['tom --yes'],
    async run(input, output, connect) {
      if (!input.flag('yes')) throw new UsageError("This also revokes the member's API keys; add --yes");
      const { tracker } = await connect();
      const member = await findMember(tracker, input.operands[0]);
      const { org_id, user_id } = member;
      await tracker.call('DELETE /orgs/{org_id}/members/{user_id}', { org_id, user_id });
      output.result(member, `Removed ${member.username}`);
    },
  },
];

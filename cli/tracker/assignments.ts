import { ApiError } from '../../lib/client/http.ts';
import type { EngagementRole } from '../../lib/tracker/operations/roles.ts';
import type { Command } from '../terminal/command.ts';
import { collect, LIST_OPTIONS, queryOf } from './listing.ts';
import { findMember } from './members.ts';
import { namedOrCurrent } from './pentests.ts';
import type { Workspace } from './workspace.ts';

export const assignmentCommands: Command<Workspace>[] = [
  {
    name: 'pentest members',
    operands: '[id|code]',
    summary: "List an engagement's members",
    options: LIST_OPTIONS,
    examples: ['', 'ACME --json'],
    async run(input, output, connect) {
      const workspace = await connect();
      const request = { pentest_id: await namedOrCurrent(input, workspace), query: queryOf(input) };
      const members = await collect(workspace.tracker.items('GET /pentests/{pentest_id}/members', request));
      output.table('member', members, {
        ID: (member) => member.id,
        USERNAME: (member) => member.username,
        ROLE: (member) => member.effective_role,
        ASSIGNED: (member) => member.created_at.slice(0, 10),
      });
    },
  },
  {
    name: 'pentest assign',
    operands: '<username>',
    summary: 'Make someone a member of the engagement, or change their role in it',
    options: { '--role <role>': 'viewer or member, or "" for their role in the organization' },
    examples: ['tom', 'ann --role viewer --pentest ACME'],
    async run(input, output, connect) {
      const given = input.text('role') as EngagementRole | '' | undefined;
      const role = given === '' ? null : given;
      const { tracker, pentestId } = await connect();
      const pentest_id = await pentestId();
      const { user_id } = await findMember(tracker, input.operands[0]);
      const member = await tracker
        .call('POST /pentests/{pentest_id}/members', { pentest_id, body: { user_id, role } })
        .catch((error) => {
          if (!(error instanceof ApiError) || error.status !== 409) throw error;
          return tracker.call('PATCH /pentests/{pentest_id}/members/{user_id}', {
            pentest_id,
            user_id,
            body: { role },
          });
        });
      output.result(
        member,
        `Assigned ${member.username} to engagement ${pentest_id} as ${member.effective_role}`,
      );
    },
  },
  {
    name: 'pentest unassign',
    operands: '<username>',
    summary: 'Take a member off the engagement',
    examples: ['tom', 'ann --pentest ACME'],
    async run(input, output, connect) {
      const { tracker, pentestId } = await connect();
      const pentest_id = await pentestId();
      const { user_id, username } = await findMember(tracker, input.operands[0]);
      await tracker.call('DELETE /pentests/{pentest_id}/members/{user_id}', { pentest_id, user_id });
      output.result({ pentest_id, user_id, username }, `Took ${username} off engagement ${pentest_id}`);
    },
  },
];

import { describeDescendants } from '../../lib/client/key-descendants.ts';
import { quote } from '../../lib/core/refusal.ts';
import { oneOf } from '../../lib/formats/text/words.ts';
import { type Role, roles } from '../../lib/tracker/operations/roles.ts';
import type { Command } from '../terminal/command.ts';
import { UsageError } from '../terminal/failure.ts';
import { collect, LIST_OPTIONS, queryOf } from './listing.ts';
import type { Workspace } from './workspace.ts';

export const keyCommands: Command<Workspace>[] = [
  {
    name: 'key list',
    summary: 'List your API keys or, as an admin, all; with --pentest, those for that engagement',
    options: LIST_OPTIONS,
    examples: ['', '--pentest ACME --json'],
    async run(input, output, connect) {
      const { tracker, globals, pentestId } = await connect();
      const pentest_id = globals.flag('pentest') ? await pentestId() : undefined;
      const keys = await collect(
        tracker.items('GET /api-keys', { query: { ...queryOf(input), pentest_id } }),
      );
      const codes = new Map(
        (await collect(tracker.items('GET /pentests'))).map(({ id, code }) => [id, code]),
      );
      output.table('key', keys, {
        ID: (key) => key.id,
        PREFIX: (key) => key.prefix,
        USER: (key) => key.username,
        ROLE: (key) => key.role,
        ENGAGEMENT: (key) => (key.pentest_id ? codes.get(key.pentest_id) : '(all)'),
        EXPIRES: (key) => key.expires_at?.slice(0, 10) ?? 'never',
        USED: (key) => key.last_used_at?.slice(0, 10) ?? 'never',
        PARENT: (key) => key.parent_id ?? '',
        NAME: (key) => key.name,
      });
    },
  },
  {
    name: 'key create',
    operands: '<name>',
    summary: 'Issue an API key for the current engagement, and print it once',
    options: {
      '--all-engagements': 'For the whole organization instead',
      '--role <role>': `${oneOf(roles)} (default: member)`,
      '--expires-at <time>': 'When it expires (default: with the key that issues it)',
      '--can-change-scope': 'Let a key for one engagement widen its scope',
      '--can-publish': 'Let a key for one engagement change findings without proposing',
    },
    examples: ['agent --pentest ACME --expires-at 2040-01-31', 'dashboard --all-engagements --role viewer'],
    async run(input, output, connect) {
      const body = {
        name: input.operands[0] ?? '',
        role: (input.text('role') ?? 'member') as Role,
        expires_at: input.instant('expires-at'),
        can_change_scope: input.flag('can-change-scope'),
        can_publish: input.flag('can-publish'),
      };
      const { tracker, globals, hasPentest, pentestId } = await connect();
      const forAll = input.flag('all-engagements');
      if (forAll ? globals.flag('pentest') : !hasPentest)
        throw new UsageError('Give either --pentest or --all-engagements');
      const pentest = forAll ? undefined : await tracker.findPentest(String(await pentestId()));
      const issued = await tracker.call('POST /api-keys', { body: { ...body, pentest_id: pentest?.id } });
      if (!output.json)
        output.note(
          `Issued key ${issued.id} for ${pentest?.code ?? 'all engagements'}. It is not shown again, and ends when key ${issued.parent_id} is revoked`,
        );
      output.result(issued, issued.key);
    },
  },
  {
    name: 'key revoke',
    operands: '<id|prefix|name>',
    summary: 'Revoke an API key, and the keys and invitations that descend from it',
    examples: ['12', 'agent'],
    async run(input, output, connect) {
      const [typed = ''] = input.operands;
      const { tracker } = await connect();
      const keys = await collect(tracker.items('GET /api-keys'));
      const byId = keys.filter(({ id, prefix }) => typed === String(id) || typed === prefix);
      const [key, ...others] = byId.length > 0 ? byId : keys.filter(({ name }) => name === typed);
      if (!key) throw new Error(`No key is called ${quote(typed)}; see "key list"`);
      if (others.length > 0) {
        const ids = [key, ...others].map(({ id }) => String(id));
        throw new Error(`Several keys are called ${quote(typed)}; give the id ${oneOf(ids)}`);
      }
      const descendants = await tracker.call('GET /api-keys/{key_id}/descendants', { key_id: key.id });
      await tracker.call('DELETE /api-keys/{key_id}', { key_id: key.id });
      const more = describeDescendants(descendants);
      output.result(
        { ...key, descendants },
        `Revoked key ${key.id}, ${key.name}${more && `, and with it ${more}`}`,
      );
    },
  },
];

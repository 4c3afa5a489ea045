import type { ItemOf } from '../../lib/client/tracker.ts';
import type { Command } from '../terminal/command.ts';
import { collect, idOf } from './listing.ts';
import type { Workspace } from './workspace.ts';

export const auditCommand: Command<Workspace> = {
  name: 'audit',
  summary: 'List who changed what, newest first; with --pentest, in that engagement alone',
  options: {
    '-q, --search <text>': 'Only those that hold this text, such as a user, a host or a ref',
    '--key <id>': 'Only what this API key did',
    '--since <time>': 'From this time, or from an age such as 12h or 7d',
    '--until <time>': 'Before this time',
    '--limit <count>': 'At most this many entries (default: 100)',
  },
  examples: ['--since 7d', '-q ACME-003', '--pentest ACME --json'],
  async run(input, output, connect) {
    const limit = input.count('limit') ?? 100;
    const filters = {
      q: input.text('search'),
      key_id: input.flag('key') ? idOf(input.text('key'), 'key list') : undefined,
      since: input.instantOrAgo('since'),
      until: input.instant('until'),
    };
    const { tracker, globals, pentestId } = await connect();
    const pentest_id = globals.flag('pentest') ? await pentestId() : undefined;
    // By id, since a change made between two pages moves the later one down.
    const entries = new Map<number, ItemOf<'GET /audit'>>();
    for await (const entry of tracker.items('GET /audit', { query: { ...filters, pentest_id } })) {
      if (entries.size === limit) {
        output.note('There are older entries; raise --limit to see them');
        break;
      }
      entries.set(entry.id, entry);
    }
    const codes = new Map((await collect(tracker.items('GET /pentests'))).map(({ id, code }) => [id, code]));
    output.table('audit record', [...entries.values()], {
      TIME: (entry) => entry.created_at.replace(/\.\d+/, ''),
      ENGAGEMENT: ({ pentest_id }) => pentest_id && (codes.get(pentest_id) ?? '(destroyed)'),
      KEY: (entry) => entry.key_name,
      CHANGE: (entry) => entry.sentence,
    });
  },
};

import type { TaxiiClient } from '../../lib/client/taxii.ts';
import { quote } from '../../lib/core/refusal.ts';
import type { AuditEntry } from '../../lib/taxii/audit/replies.ts';
import { summarise } from '../../lib/taxii/audit/summary.ts';
import type { Command } from '../terminal/command.ts';

const PAGE_ENTRIES = 1000;
const ACCOUNT_OPTION = { '--account <name>': 'Only this account' };
const FILTER_OPTIONS = {
  ...ACCOUNT_OPTION,
  '-c, --collection <collection>': 'Only this TAXII 1 name, or TAXII 2 UUID or alias',
};

/** An alias becomes its UUID. Any other name is sent as it is, since the trail also holds deleted collections. */
async function collectionKeyOf(
  { management }: TaxiiClient,
  name: string | undefined,
): Promise<string | undefined> {
  if (name === undefined) return undefined;
  if ((await management.listDataCollections()).some((each) => each.name === name)) return name;
  const ids = (await management.listCollections()).filter(({ alias }) => alias === name).map(({ id }) => id);
  if (ids.length > 1)
    throw new Error(`Several collections have the alias ${quote(name)}; give one of ${ids.join(', ')}`);
  return ids[0] ?? name;
}

function toSecond(instant: string): string {
  return instant.replace(/\.\d+/, '');
}

export const auditCommands: Command<TaxiiClient>[] = [
  {
    name: 'audit list',
    summary: 'List who posted, deleted, signed in and changed what, newest first',
    options: {
      ...FILTER_OPTIONS,
      '--action <action>': 'Only this action, such as objects.post or sign_in.failed',
      '--since <time>': 'From this time, or from an age such as 12h or 7d',
      '--until <time>': 'Before this time',
      '--limit <count>': 'At most this many entries (default: 100)',
    },
    examples: ['--since 7d --action objects.delete', '--account analyst -c intel --json'],
    async run(input, output, connect) {
      const filters = {
        account: input.text('account'),
        action: input.text('action'),
        since: input.instantOrAgo('since'),
        until: input.instant('until'),
      };
      const wanted = input.count('limit') ?? 100;
      const client = await connect();
      const collection = await collectionKeyOf(client, input.text('collection'));
      const entries: AuditEntry[] = [];
      let cursor: string | undefined;
      do {
        const limit = Math.min(PAGE_ENTRIES, wanted - entries.length);
        const page = await client.management.readAudit({ ...filters, collection, limit, cursor });
        entries.push(...page.entries);
        cursor = page.next ?? undefined;
      } while (cursor && entries.length < wanted);
      output.table('audit record', entries, {
        TIME: ({ at }) => toSecond(at),
        ACCOUNT: (entry) => entry.username,
        KEY: (entry) => entry.key_name,
        ADDRESS: (entry) => entry.address,
        ACTION: (entry) => entry.action,
        COLLECTION: (entry) => entry.collection_title,
        DETAILS: summarise,
      });
      if (cursor) output.note('There are older entries; raise --limit to see them');
    },
  },
  {
    name: 'audit polls',
    summary: 'Show when each account last polled each collection, and how much it took',
    options: FILTER_OPTIONS,
    examples: ['', '-c intel --json'],
    async run(input, output, connect) {
      const client = await connect();
      const collection = await collectionKeyOf(client, input.text('collection'));
      output.table(
        'poll',
        await client.management.listPolls({ account: input.text('account'), collection }),
        {
          'LAST POLL': (poll) => toSecond(poll.last_polled_at),
          ACCOUNT: (poll) => poll.username,
          PROTOCOL: (poll) => poll.protocol,
          COLLECTION: (poll) => poll.collection_title,
          TOOK: (poll) => poll.last_taken,
          REQUESTS: (poll) => poll.total_requests,
          TOTAL: (poll) => poll.total_taken,
        },
      );
    },
  },
  {
    name: 'audit credentials',
    summary: 'Show when each account last used its password, a token and each key',
    options: ACCOUNT_OPTION,
    examples: ['', '--account analyst'],
    async run(input, output, connect) {
      const { management } = await connect();
      output.table(
        'used credential',
        await management.listCredentialUses({ account: input.text('account') }),
        {
          'LAST USE': (use) => toSecond(use.last_used_at),
          ACCOUNT: (use) => use.username,
          CREDENTIAL: (use) => use.credential,
          KEY: (use) => use.key_name,
          ADDRESS: (use) => use.address,
        },
      );
    },
  },
];

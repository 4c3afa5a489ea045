import { quote } from '../../lib/core/refusal.ts';
import { formatInterval, readInterval } from '../../lib/formats/text/interval.ts';
import { type FeedWithRefusals, MAX_INTERVAL_SECS } from '../../lib/taxii/feeds/replies.ts';
import type { Command, Input } from '../terminal/command.ts';
import { UsageError } from '../terminal/failure.ts';
import { align } from '../terminal/table.ts';
import { counted } from '../terminal/text.ts';
import { requireChange } from './edits.ts';
import { CREDENTIAL_OPTIONS, readCredentials } from './feed-credentials.ts';
import { type FeedClient, noteIfUnserved, waitForRun } from './feed-runs.ts';
import { locateCollection, ROOT_OPTION } from './locate.ts';

const ID = { '--id <id>': 'The feed (required)' };
const WAIT = { '--wait': 'Wait for the end of the run, and print its result' };

function intervalOf(input: Input): number | undefined {
  const text = input.text('interval');
  if (text === undefined) return undefined;
  const secs = readInterval(text);
  if (secs && secs <= MAX_INTERVAL_SECS) return secs;
  throw new UsageError(
    `--interval must be such as 90s, 15m, 6h or 1d, up to ${formatInterval(MAX_INTERVAL_SECS)}, not ${quote(text)}`,
  );
}

/** The server finds a collection in any root by itself. */
async function collectionOf({ taxii2 }: FeedClient, name: string, input: Input): Promise<string> {
  const root = input.text('api-root-id');
  return root === undefined ? name : (await locateCollection(taxii2, name, root)).collection;
}

function describe(feed: FeedWithRefusals): string[] {
  const facts = [
    ['Source', feed.url],
    ['Collection', `${feed.collection_title} (${feed.collection})`],
    ['Credentials', feed.credentials.join(', ') || 'none'],
    ['Interval', formatInterval(feed.interval_secs)],
    ['Last attempt', feed.last_attempt_at ?? 'never'],
    ['Last success', feed.last_success_at ?? 'never'],
    ['Next run', feed.next_run_at ?? ''],
    ['Objects', `${feed.stored} stored, ${feed.unchanged} unchanged, ${feed.refused} refused`],
    ['Last error', feed.last_error ?? ''],
    ['Failed', feed.failures > 1 ? `${counted(feed.failures, 'run')} in a row` : ''],
  ];
  const refusals = feed.refusals.map(({ at, object_id, reason }) => [at, object_id || '(no id)', reason]);
  return [
    `Feed ${feed.id}: ${feed.status}`,
    ...align(facts.filter(([, value]) => value)),
    ...(refusals.length > 0 ? ['', 'Refused, latest first:', ...align(refusals)] : []),
  ];
}

export const feedCommands: Command<FeedClient>[] = [
  {
    name: 'feed list',
    summary: 'List the feeds that mirror other servers into collections',
    examples: ['', '--json'],
    async run(_input, output, connect) {
      const client = await connect();
      const feeds = await client.management.listFeeds();
      output.table('feed', feeds, {
        ID: (feed) => feed.id,
        SOURCE: (feed) => feed.url,
        COLLECTION: (feed) => feed.collection_title,
        STATUS: (feed) => feed.status,
        'LAST SUCCESS': (feed) => feed.last_success_at ?? 'never',
        STORED: (feed) => feed.stored,
        REFUSED: (feed) => feed.refused,
        'LAST ERROR': (feed) => feed.last_error,
      });
      noteIfUnserved(client, feeds, output);
    },
  },
  {
    name: 'feed show',
    summary: 'Show a feed, its last error and the objects that it refused',
    options: ID,
    examples: ['--id 1'],
    async run(input, output, connect) {
      const id = input.required('id');
      const client = await connect();
      const feed = await client.management.getFeed(id);
      output.result(feed, ...describe(feed));
      noteIfUnserved(client, [feed], output);
    },
  },
  {
    name: 'feed add',
    summary: 'Mirror a remote TAXII 2.1 collection or STIX bundle, starting at once',
    options: {
      '--feed-url <url>': 'The remote collection or bundle (required)',
      '-c, --collection <collection>': 'Where its objects go: a UUID, an alias or a title (required)',
      ...ROOT_OPTION,
      '--interval <time>': 'The time between runs, such as 15m, 6h or 1d (default: 1h)',
      ...CREDENTIAL_OPTIONS,
      '--pause': 'Fetch nothing until it is resumed',
      ...WAIT,
    },
    examples: [
      '-c intel --feed-url https://feeds.example.org/bundle.json --interval 1d --wait',
      '-c intel --feed-url https://taxii.example.org/api/collections/ID/ --feed-username hub',
    ],
    async run(input, output, connect) {
      if (!input.text('feed-url'))
        throw new UsageError('--feed-url is required: it names the source, and --url your own server');
      const [url, name] = [input.required('feed-url'), input.required('collection')];
      const paused = input.either('pause', 'wait') === true;
      const fields = { url, interval_secs: intervalOf(input), paused, ...(await readCredentials(input)) };
      const client = await connect();
      const collection = await collectionOf(client, name, input);
      const feed = await client.management.addFeed({ ...fields, collection });
      const added = `Added feed ${feed.id} from ${feed.url} to ${feed.collection_title}`;
      if (input.flag('wait')) {
        if (!output.json) output.lines([added]);
        return waitForRun(client, feed, output);
      }
      output.result(feed, added);
      noteIfUnserved(client, [feed], output);
    },
  },
  {
    name: 'feed update',
    summary: 'Change, pause or resume a feed. An empty value removes a credential',
    options: {
      ...ID,
      '--feed-url <url>': 'Another source, read from its start. Another host needs the credentials again',
      '-c, --collection <collection>': 'Another collection: a UUID, an alias or a title',
      ...ROOT_OPTION,
      '--interval <time>': 'The time between runs, such as 15m, 6h or 1d',
      ...CREDENTIAL_OPTIONS,
      '--pause': 'Stop fetching, and keep its place',
      '--resume': 'Undo --pause',
      '--wait': 'Fetch now, wait for the end of the run, and print its result',
    },
    examples: ['--id 1 --pause', '--id 1 --interval 15m --feed-token-file token.txt --wait'],
    async run(input, output, connect) {
      const id = input.required('id');
      const changes = {
        url: input.text('feed-url'),
        collection: input.text('collection'),
        interval_secs: intervalOf(input),
        paused: input.either('pause', 'resume'),
        ...(await readCredentials(input)),
      };
      requireChange(changes);
      const waits = input.either('pause', 'wait') === false;
      const client = await connect();
      changes.collection &&= await collectionOf(client, changes.collection, input);
      const before = await client.management.getFeed(id);
      const feed = await client.management.updateFeed(id, changes);
      const updated = `Updated feed ${feed.id}, which is ${feed.status}`;
      if (!waits || !output.json) output.result(feed, updated);
      const dropped = before.credentials.filter(
        (name) => !feed.credentials.includes(name) && changes[name] === undefined,
      );
      if (dropped.length > 0) output.note(`It no longer has its ${dropped.join(', ')}`);
      if (!waits) return noteIfUnserved(client, [feed], output);
      return waitForRun(
        client,
        feed.status === 'running' ? feed : await client.management.runFeed(id, {}),
        output,
      );
    },
  },
  {
    name: 'feed run',
    summary: 'Fetch what is new at the source now',
    options: { ...ID, '--from-start': 'Read the whole source again', ...WAIT },
    examples: ['--id 1 --wait', '--id 1 --from-start'],
    async run(input, output, connect) {
      const id = input.required('id');
      const client = await connect();
      const feed = await client.management.runFeed(id, { from_start: input.flag('from-start') });
      if (input.flag('wait')) return waitForRun(client, feed, output);
      output.result(feed, `Feed ${feed.id} is due now`);
      noteIfUnserved(client, [feed], output);
    },
  },
  {
    name: 'feed delete',
    summary: 'Delete a feed, and keep the objects that it stored',
    options: ID,
    examples: ['--id 1'],
    async run(input, output, connect) {
      const id = input.required('id');
      const feed = await (await connect()).management.deleteFeed(id);
      output.result(feed, `Deleted feed ${feed.id}. Its objects stay in ${feed.collection_title}`);
    },
  },
];

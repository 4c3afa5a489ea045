import assert from 'node:assert/strict';
import { headerOf } from '../connection.ts';
import type { Exchange } from '../exchange.ts';
import { memoryGrowth } from '../memory.ts';
import { type PostedFeed, postFeed } from '../posted-feed.ts';
import { counted } from '../scale.ts';
import { timed, type Workload } from '../workload.ts';

const COUNTS = { '250k': 250_000, '1m': 1_000_000 };

type Feeds = Record<keyof typeof COUNTS, PostedFeed>;

/** Names cost more to check than addresses or hashes, and 1,000,000 of them are too many to be kept. */
const nameOf = (serial: number) => `host-${serial}.example.org`;

async function fixture(_server: unknown, exchange: Exchange): Promise<Feeds> {
  const named = (serial: number) => ({ path: 'domain-name:value', value: nameOf(serial) });
  return {
    '250k': await postFeed(exchange, COUNTS['250k'], named),
    '1m': await postFeed(exchange, COUNTS['1m'], named),
  };
}

/** Gives the seconds from the request to the last byte, and then checks each line. */
async function fetchList({ exchange, path, count }: PostedFeed, format: 'txt' | 'csv') {
  const url = path.replace(/objects\/$/, `blocklist.${format}?kind=domain`);
  const { result, seconds } = await exchange.connected((connection) =>
    timed(() => connection.request('GET', url)),
  );
  assert.equal(headerOf(result, 'X-Blocklist-Count'), String(count));
  const lines = result.body
    .toString()
    .split('\n')
    .slice(format === 'csv' ? 1 : 0, -1);
  assert.equal(lines.length, count);
  assert.ok(lines.every((line, serial) => line.split(',')[0] === nameOf(serial)));
  return seconds;
}

function rate(name: string, format: 'txt' | 'csv', note: string): Workload {
  return {
    name,
    description: `blocklist.${format} of ${counted(COUNTS['1m'])} names, the whole request${note}`,
    unit: 'values/s',
    fixture,
    prepare: async (_exchange, feeds: Feeds) => async () =>
      COUNTS['1m'] / (await fetchList(feeds['1m'], format)),
  };
}

function memory(size: keyof Feeds): Workload {
  return {
    name: `blocklist-memory-${size}`,
    description: `Peak memory growth, serving a blocklist of ${counted(COUNTS[size])} names`,
    unit: 'MB',
    fixture,
    prepare:
      async ({ server }, feeds: Feeds) =>
      async () =>
        (await memoryGrowth(server, () => fetchList(feeds[size], 'txt'))) / 1e6,
  };
}

export const blocklists = [
  rate('blocklist-text', 'txt', '; target: 200,000 or more'),
  rate('blocklist-csv', 'csv', ''),
  memory('250k'),
  memory('1m'),
];

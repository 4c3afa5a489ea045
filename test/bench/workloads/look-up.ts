import assert from 'node:assert/strict';
import { randomInt } from 'node:crypto';
import { type Connection, jsonOf } from '../connection.ts';
import { anotherBeside, type Exchange } from '../exchange.ts';
import { namedBy, type PostedFeed, postFeed } from '../posted-feed.ts';
import { timed, type Workload } from '../workload.ts';

const SMALL = 10_000;
const LARGE = 1_000_000;
const PAIRS = 51;

type Sizes = Record<'small' | 'large', PostedFeed>;

async function fixture(_server: unknown, exchange: Exchange): Promise<Sizes> {
  return {
    small: await postFeed(await anotherBeside(exchange), SMALL),
    large: await postFeed(exchange, LARGE),
  };
}

/** The value to ask for and the values to be found, among the twenty indicators from `first` on. */
type Question = (first: number) => [asked: string, found: string[]];

const questions: Record<string, Question> = {
  hit: (first) => [namedBy(first + 3).value, [namedBy(first + 3).value]],
  miss: (first) => [`other-${first}.example.org`, []],
  block: (first) => [namedBy(first).value.replace('0/24', '77'), [namedBy(first).value]],
};

/** Asks for a value, and gives the reply and a way to read the values found from it. */
const ways = {
  match: {
    ask: (connection: Connection, { path }: PostedFeed, value: string) =>
      connection.request('GET', `${path}?match[observable]=${value}`),
    valuesIn: ({ objects = [] }) => objects.map(({ pattern }) => pattern.split("'").at(-2)),
  },
  route: {
    ask: (connection: Connection, _feed: PostedFeed, value: string) =>
      connection.request('POST', '/management/lookup', Buffer.from(JSON.stringify({ values: [value] }))),
    valuesIn: ({ results }) => results[0].hits.map(({ stated }) => stated),
  },
};

function lookUp(way: keyof typeof ways, name: string): Workload {
  /** Another value each time, so that the database has not just read its row. */
  async function time(connection: Connection, feed: PostedFeed) {
    const [asked, found] = questions[name](20 * randomInt(feed.count / 20));
    const { result, seconds } = await timed(() => ways[way].ask(connection, feed, asked));
    assert.deepEqual(ways[way].valuesIn(jsonOf(result)), found);
    return seconds;
  }
  return {
    name: `look-up-${way}-${name}`,
    description: `A look-up (${way}, ${name}) among 1,000,000 indicators against 10,000; target: at most 2`,
    unit: 'times',
    fixture,
    async prepare(_exchange, { small, large }: Sizes) {
      return () =>
        small.exchange.connected((toSmall) =>
          large.exchange.connected(async (toLarge) => {
            const ratios = [];
            while (ratios.length < PAIRS)
              ratios.push((await time(toLarge, large)) / (await time(toSmall, small)));
            return ratios.sort((a, b) => a - b)[Math.floor(PAIRS / 2)];
          }),
        );
    },
  };
}

export const lookUps = (Object.keys(ways) as (keyof typeof ways)[]).flatMap((way) =>
  Object.keys(questions).map((name) => lookUp(way, name)),
);

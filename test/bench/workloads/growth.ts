import assert from 'node:assert/strict';
import { encodeCursor } from '../../../lib/taxii/v2/cursor.ts';
import { type Connection, headerOf, jsonOf } from '../connection.ts';
import { anotherBeside, assertPagesHold, type Exchange, fetchPages, postAll } from '../exchange.ts';
import {
  arrivalOf,
  COMMON_TYPE,
  type GrownCollection,
  grow,
  idOf,
  latestSerials,
  RARE_TYPE,
  typeOf,
  type Writer,
} from '../grown-collection.ts';
import { indicators, inEnvelopes } from '../indicators.ts';
import type { Target } from '../target.ts';
import { timed, type Workload } from '../workload.ts';

const SMALL = 10_000;
const LARGE = 1_000_000;
const LIMIT = 1000;
const PAIRS = 11;
/** More arrivals than one page spans. */
const UNREAD_STRIDE = 1200;
const POSTED = 5000;

type Sizes = Record<'small' | 'large', Record<Writer, GrownCollection>>;

async function fixture(server: Exchange['server'], exchange: Exchange): Promise<Sizes> {
  assert.ok(server.databaseUrl, 'The growth workloads need PostgreSQL');
  return { small: await grow(await anotherBeside(exchange), SMALL), large: await grow(exchange, LARGE) };
}

interface Request {
  /** The first arrival that is asked for. */
  from?(count: number): number;
  by?: 'next' | 'added_after';
  type?: string;
  manifest?: true;
}

const middle = (count: number) => count / 2;
const requests: Record<string, Request> = {
  first: {},
  middle: { from: middle, by: 'next' },
  last: { from: (count) => count - 800, by: 'next' },
  'added-after': { from: middle, by: 'added_after' },
  manifest: { from: middle, by: 'next', manifest: true },
  'rare-type': { type: RARE_TYPE },
  'common-type': { type: COMMON_TYPE },
};

/** Gives a function that times the request, and checks what it lists. */
function pageTimer({ path, count }: GrownCollection, { from, by, type, manifest }: Request) {
  const start = from?.(count) ?? 0;
  const before = arrivalOf(start - 0.5);
  const wanted = latestSerials(count, start, LIMIT, (serial) => !type || typeOf(serial, count) === type);
  const query = new URLSearchParams({ limit: String(wanted.length) });
  if (by === 'next') query.set(by, encodeCursor({ dateAdded: before, id: 'any', version: before }));
  if (by === 'added_after') query.set(by, before);
  if (type) query.set('match[type]', type);
  const url = `${manifest ? path.replace('/objects/', '/manifest/') : path}?${query}`;

  let checked: Buffer | undefined;
  return async (connection: Connection) => {
    const { result, seconds } = await timed(() => connection.request('GET', url));
    if (!checked?.equals(result.body)) {
      const ids = jsonOf(result).objects.map(({ id }: { id: string }) => id);
      assert.deepEqual(
        ids,
        wanted.map((serial) => idOf(serial, count)),
      );
      checked = result.body;
    }
    return seconds;
  };
}

function growthOf(writer: Writer, name: string, request: Request): Workload {
  return {
    name: `growth-${writer === 'Parapet' ? '' : 'inherited-'}${name}`,
    description: `A page (${name}) of ${writer}'s rows, 1,000,000 against 10,000`,
    unit: 'times',
    fixture,
    async prepare(_exchange, sizes: Sizes) {
      const [small, large] = [sizes.small[writer], sizes.large[writer]];
      const [timeSmall, timeLarge] = [pageTimer(small, request), pageTimer(large, request)];
      return () =>
        small.exchange.connected((toSmall) =>
          large.exchange.connected(async (toLarge) => {
            const ratios = [];
            while (ratios.length < PAIRS)
              ratios.push((await timeLarge(toLarge)) / (await timeSmall(toSmall)));
            return ratios.sort((a, b) => a - b)[Math.floor(PAIRS / 2)];
          }),
        );
    },
  };
}

/** Every page is read once only, on both sides: the small table is loaded anew for each round. */
function unreadGrowthOf(writer: Writer): Workload {
  return {
    name: `growth-${writer === 'Parapet' ? '' : 'inherited-'}unread`,
    description: `A page of ${writer}'s rows that was never read, 1,000,000 against 10,000`,
    unit: 'times',
    fixture,
    async prepare(exchange, sizes: Sizes) {
      const [large, beside] = [sizes.large[writer], await anotherBeside(exchange)];
      const pageAt = (collection: GrownCollection, start: number) =>
        pageTimer(collection, { from: () => start, by: 'next' });
      let largeStart = 0;
      return async () => {
        await beside.server.sql('truncate opentaxii_stixobject');
        const small = (await grow(beside, SMALL))[writer];
        return beside.connected((toSmall) =>
          exchange.connected(async (toLarge) => {
            const ratios = [];
            for (let start = LIMIT; start + UNREAD_STRIDE < SMALL; start += UNREAD_STRIDE) {
              largeStart += UNREAD_STRIDE;
              ratios.push(
                (await pageAt(large, SMALL + largeStart)(toLarge)) / (await pageAt(small, start)(toSmall)),
              );
            }
            return ratios.sort((a, b) => a - b)[Math.floor(ratios.length / 2)];
          }),
        );
      };
    },
  };
}

const post: Workload = {
  name: 'growth-post',
  description: 'POST in envelopes of 1,000 to a collection of 1,000,000',
  unit: 'objects/s',
  fixture,
  async prepare(exchange, { large }: Sizes) {
    const { path } = large.Parapet;
    let addedAfter = arrivalOf(LARGE);
    const posting = (target: Target) => async () => {
      const objects = indicators(POSTED);
      const envelopes = inEnvelopes(objects);
      const { seconds } = await timed(() => postAll(target, path, envelopes, POSTED));
      const pages = await fetchPages({ ...exchange, addedAfter }, path);
      assertPagesHold(pages, objects);
      addedAfter = headerOf(pages.at(-1), 'X-TAXII-Date-Added-Last');
      return POSTED / seconds;
    };
    return { parapet: posting(exchange), floor: posting(await exchange.floor()) };
  },
};

const pages = (['Parapet', 'OpenTAXII'] as const).flatMap((writer) => [
  unreadGrowthOf(writer),
  ...Object.entries(requests).map(([name, request]) => growthOf(writer, name, request)),
]);

export const growth = [...pages, post];

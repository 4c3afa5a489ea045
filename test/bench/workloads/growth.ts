import assert from 'node:assert/strict';
import { encodeCursor } from '../../../lib/taxii/v2/cursor.ts';
import { jsonOf } from '../connection.ts';
import { type Exchange, withExchange } from '../exchange.ts';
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
import { timed, type Workload } from '../workload.ts';

const SMALL = 10_000;
const LARGE = 1_000_000;
const LIMIT = 1000;
const REPEATS = 10;

type Sizes = Record<'small' | 'large', Record<Writer, GrownCollection>>;

/** The small collections get a server and a table of their own, which end with the other server. */
async function growBoth(exchange: Exchange): Promise<Sizes> {
  const other = await new Promise<Exchange>((resolve, reject) => {
    withExchange(async (lent) => {
      resolve(lent);
      await exchange.server.program.exited;
    }).catch(reject);
  });
  return { small: await grow(other, SMALL), large: await grow(exchange, LARGE) };
}

async function fixture() {
  let sizes: Promise<Sizes> | undefined;
  return (exchange: Exchange) => (sizes ??= growBoth(exchange));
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

/** Gives a function that times the request a few times, and checks what it lists. */
function pageTimer({ exchange, path, count }: GrownCollection, { from, by, type, manifest }: Request) {
  const start = from?.(count) ?? 0;
  const before = arrivalOf(start - 0.5);
  const query = new URLSearchParams({ limit: String(LIMIT) });
  if (by === 'next') query.set(by, encodeCursor({ dateAdded: before, id: 'any', version: before }));
  if (by === 'added_after') query.set(by, before);
  if (type) query.set('match[type]', type);
  const url = `${manifest ? path.replace('/objects/', '/manifest/') : path}?${query}`;
  const wanted = latestSerials(count, start, LIMIT, (serial) => !type || typeOf(serial, count) === type);

  return () =>
    exchange.connected(async (connection) => {
      const runs = [];
      while (runs.length < REPEATS) runs.push(await timed(() => connection.request('GET', url)));
      const ids = jsonOf(runs[0].result).objects.map(({ id }: { id: string }) => id);
      assert.deepEqual(
        ids,
        wanted.map((serial) => idOf(serial, count)),
      );
      for (const { result } of runs) assert.ok(result.body.equals(runs[0].result.body));
      return runs.map(({ seconds }) => seconds).sort((a, b) => a - b)[REPEATS / 2];
    });
}

function growthOf(writer: Writer, name: string, request: Request): Workload {
  return {
    name: `growth-${writer === 'Parapet' ? '' : 'inherited-'}${name}`,
    description: `A page (${name}) of ${writer}'s rows, 1,000,000 against 10,000`,
    unit: 'times',
    fixture,
    async prepare(exchange, sizesOf: Awaited<ReturnType<typeof fixture>>) {
      const sizes = await sizesOf(exchange);
      const [small, large] = [sizes.small, sizes.large].map((size) => pageTimer(size[writer], request));
      return async () => {
        const [a, b, c, d] = [await small(), await large(), await large(), await small()];
        return (b + c) / (a + d);
      };
    },
  };
}

export const growth = (['Parapet', 'OpenTAXII'] as const).flatMap((writer) =>
  Object.entries(requests).map(([name, request]) => growthOf(writer, name, request)),
);

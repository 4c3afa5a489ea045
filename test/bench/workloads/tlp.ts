import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { jsonOf } from '../connection.ts';
import type { Exchange } from '../exchange.ts';
import { arrivalOf, type GrownCollection, grow, isRed, type Writer } from '../grown-collection.ts';
import { basic, connectingTo } from '../target.ts';
import { timed, type Workload } from '../workload.ts';

const COUNT = 1_000_000;
const PAIRS = 11;

const fixture = (_server, exchange: Exchange) => grow(exchange, COUNT, true);

async function pageTimer({ exchange, id, path }: GrownCollection, max_tlp?: string) {
  const account = { username: randomUUID(), password: randomUUID() };
  await exchange.manage('accounts', { ...account, permissions: { [id]: ['read'] }, max_tlp });
  const connected = connectingTo(exchange.server.url, { Bearer: basic(account), Basic: basic(account) });
  const url = `${path}?limit=1000&added_after=${arrivalOf(COUNT / 2)}`;
  return () =>
    connected(async (connection) => {
      const { result, seconds } = await timed(() => connection.request('GET', url));
      const { objects } = jsonOf(result);
      assert.equal(objects.length, 1000);
      assert.equal(
        objects.some(({ name }) => isRed(Number(name))),
        !max_tlp,
        'A red object is in the wrong page',
      );
      return seconds;
    });
}

export const limitedPages = (['Parapet', 'OpenTAXII'] as Writer[]).map(
  (writer): Workload => ({
    name: `tlp-${writer.toLowerCase()}`,
    description: `A limited reader's page over another's, a tenth of 1,000,000 hidden, ${writer}'s rows`,
    unit: 'times',
    fixture,
    async prepare(_exchange, collections: Record<Writer, GrownCollection>) {
      const [limited, unlimited] = [
        await pageTimer(collections[writer], 'green'),
        await pageTimer(collections[writer]),
      ];
      return async () => {
        const ratios = [];
        for (let pair = 0; pair < PAIRS; pair++) ratios.push((await limited()) / (await unlimited()));
        return ratios.sort((a, b) => a - b)[(PAIRS - 1) / 2];
      };
    },
  }),
);

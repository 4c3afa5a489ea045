import { gunzipSync } from 'node:zlib';
import { jsonOf, type Reply } from '../connection.ts';
import { assertPagesHold, fetchPages, postAll } from '../exchange.ts';
import { indicators, inEnvelopes } from '../indicators.ts';
import { timed, type Workload } from '../workload.ts';

const COUNT = 20_000;

export const pageGzip: Workload = {
  name: 'page-gzip',
  description: 'Page through 20,000 at limit=1000, gzipped',
  unit: 'objects/s',
  async prepare(exchange) {
    const path = await exchange.newCollection();
    const objects = indicators(COUNT);
    await postAll(exchange, path, inEnvelopes(objects), COUNT);
    // Cursors are learnt beforehand, so that the client's unpacking is not timed.
    const cursors = (await fetchPages(exchange, path)).slice(0, -1).map((page) => jsonOf(page).next);
    const queries = ['', ...cursors.map((next) => `&next=${encodeURIComponent(next)}`)];
    return async () => {
      const pages: Reply[] = [];
      const { seconds } = await timed(() =>
        exchange.connected(async (connection) => {
          for (const query of queries)
            pages.push(
              await connection.request(
                'GET',
                `${path}?limit=1000${query}`,
                undefined,
                'Accept-Encoding: gzip\r\n',
              ),
            );
        }),
      );
      assertPagesHold(
        pages.map((page) => ({ ...page, body: gunzipSync(page.body) })),
        objects,
      );
      return COUNT / seconds;
    };
  },
};

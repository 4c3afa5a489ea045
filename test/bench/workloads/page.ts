import { assertPagesHold, fetchPages, postAll } from '../exchange.ts';
import { indicators, inEnvelopes } from '../indicators.ts';
import { timed, type Workload } from '../workload.ts';

const COUNT = 50_000;

export const page: Workload = {
  name: 'page',
  description: 'Page through 50,000 at limit=1000',
  unit: 'objects/s',
  async prepare(exchange) {
    const path = await exchange.newCollection();
    const objects = indicators(COUNT);
    await postAll(exchange, path, inEnvelopes(objects), COUNT);
    return async () => {
      const { result: pages, seconds } = await timed(() => fetchPages(exchange, path));
      assertPagesHold(pages, objects);
      return COUNT / seconds;
    };
  },
};

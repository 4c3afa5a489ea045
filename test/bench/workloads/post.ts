import { assertPagesHold, fetchPages, postAll } from '../exchange.ts';
import { indicators, inEnvelopes } from '../indicators.ts';
import { timed, type Workload } from '../workload.ts';

const COUNT = 20_000;

export const post: Workload = {
  name: 'post',
  description: 'POST in envelopes of 1,000',
  unit: 'objects/s',
  prepare: async (exchange) => async () => {
    const path = await exchange.newCollection();
    const objects = indicators(COUNT);
    const envelopes = inEnvelopes(objects);
    const { seconds } = await timed(() => postAll(exchange, path, envelopes, COUNT));
    assertPagesHold(await fetchPages(exchange, path), objects);
    return COUNT / seconds;
  },
};

import { assertPagesHold, fetchPages } from '../exchange.ts';
import { postForAtMost } from '../peer.ts';
import type { Target } from '../target.ts';
import type { Round, Workload } from '../workload.ts';

const COUNT = 10_000;
const PEER_SECONDS = 1.5;

export const post: Workload = {
  name: 'post',
  description: 'POST 10,000 in envelopes of 1,000',
  unit: 'objects/s',
  everywhere: true,
  async prepare(exchange) {
    const { peer } = exchange;
    function posting(target: Target, patience = Number.POSITIVE_INFINITY): Round {
      return async () => {
        const path = await target.newCollection();
        const { objects, seconds } = await postForAtMost(target, path, COUNT, patience);
        assertPagesHold(await fetchPages(target, path), objects, target);
        if (objects.length < COUNT)
          peer.notes.add(`is slow to post to, so a round had ${objects.length.toLocaleString('en')} objects`);
        return objects.length / seconds;
      };
    }
    return {
      parapet: posting(exchange),
      floor: posting(await exchange.floor()),
      peer: peer && posting(peer, PEER_SECONDS),
    };
  },
};

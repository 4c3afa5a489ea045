import type { Reply } from '../connection.ts';
import { assertPagesHold, fetchPages } from '../exchange.ts';
import { READABLE_OBJECTS, readable, type Source, type Sources } from '../readable.ts';
import { type Round, timed, type Workload } from '../workload.ts';

const ROUND_SECONDS = 0.4;

function paging({ target, path, objects }: Source): Round {
  let checked: Reply[] = [];
  return async () => {
    let [passes, spent] = [0, 0];
    for (; spent < ROUND_SECONDS; passes++) {
      const { result: pages, seconds } = await timed(() => fetchPages(target, path));
      spent += seconds;
      const asBefore =
        pages.length === checked.length && pages.every(({ body }, at) => body.equals(checked[at].body));
      if (!asBefore) assertPagesHold(pages, objects, target);
      checked = pages;
    }
    return (passes * objects.length) / spent;
  };
}

export const page: Workload = {
  name: 'page',
  description: `Page through ${READABLE_OBJECTS.toLocaleString('en')} at limit=1000`,
  unit: 'objects/s',
  everywhere: true,
  fixture: readable,
  prepare: async (_exchange, { parapet, floor, peer }: Sources) => ({
    parapet: paging(parapet),
    floor: paging(floor),
    peer: peer && paging(peer),
  }),
};

import { assertSameObjects } from '../checks.ts';
import { type Connection, jsonOf, type Reply } from '../connection.ts';
import { readable, type Source, type Sources } from '../readable.ts';
import type { Scheme, Target } from '../target.ts';
import { type Round, timed, type Workload } from '../workload.ts';

const CONNECTIONS = 8;
const ROUND_SECONDS = 0.5;
/** The compiler needs some thousands of requests to reach full speed. */
const WARM_UP_SECONDS = 1.5;
/** A prime, so that every object is asked for, and neighbours not together. */
const STRIDE = 7919;

function getting(
  { target, path, objects }: Source,
  scheme: Scheme,
  callers: Target['connected'][] = Array(CONNECTIONS).fill(target.connected),
): Round {
  let taken = 0;
  return async () => {
    const answers: [object, Reply][] = [];
    const deadline = performance.now() + 1000 * (taken === 0 ? WARM_UP_SECONDS : ROUND_SECONDS);
    async function work(connection: Connection) {
      while (performance.now() < deadline) {
        const object = objects[(taken++ * STRIDE) % objects.length];
        answers.push([object, await connection.request('GET', `${path}${object.id}/`)]);
      }
    }
    const { seconds } = await timed(() => Promise.all(callers.map((connected) => connected(work, scheme))));
    for (const [object, reply] of answers)
      assertSameObjects(jsonOf(reply).objects, [object], target.tolerate);
    return answers.length / seconds;
  };
}

export function getOne(scheme: Scheme): Workload {
  return {
    name: `get-${scheme.toLowerCase()}`,
    description: `GET one object, ${scheme}, ${CONNECTIONS} connections`,
    unit: 'requests/s',
    everywhere: true,
    fixture: readable,
    prepare: async (exchange, { parapet, floor, peer }: Sources) => ({
      parapet: getting(parapet, scheme),
      floor: getting(floor, scheme),
      peer: peer && (scheme === 'Basic' || exchange.peer.hasTokens) ? getting(peer, scheme) : undefined,
    }),
  };
}

export const getByCallers: Workload = {
  name: 'get-callers',
  description: 'GET one object, eight different callers',
  unit: 'requests/s',
  everywhere: true,
  fixture: readable,
  prepare: async (exchange, { parapet, floor, peer }: Sources) => ({
    parapet: getting(parapet, 'Bearer', await exchange.newReaders(parapet.path, CONNECTIONS)),
    floor: getting(floor, 'Bearer'),
    peer: exchange.peer?.hasTokens
      ? getting(peer, 'Bearer', await exchange.peer.readers(CONNECTIONS))
      : undefined,
  }),
};

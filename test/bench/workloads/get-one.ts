import assert from 'node:assert/strict';
import { type Connection, jsonOf, type Reply } from '../connection.ts';
import { postAll, type Scheme } from '../exchange.ts';
import { indicators, inEnvelopes } from '../indicators.ts';
import { timed, type Workload } from '../workload.ts';

const COUNT = 10_000;
const CONNECTIONS = 8;

export function getOne(scheme: Scheme): Workload {
  return {
    name: `get-${scheme.toLowerCase()}`,
    description: `GET one object, ${scheme}, ${CONNECTIONS} connections`,
    unit: 'requests/s',
    async prepare(exchange) {
      const path = await exchange.newCollection();
      const objects = indicators(COUNT);
      await postAll(exchange, path, inEnvelopes(objects), COUNT);
      return async () => {
        const replies: Reply[] = [];
        let taken = 0;
        async function work(connection: Connection) {
          for (let at = taken++; at < COUNT; at = taken++)
            replies[at] = await connection.request('GET', `${path}${objects[at].id}/`);
        }
        const { seconds } = await timed(() =>
          Promise.all(Array.from({ length: CONNECTIONS }, () => exchange.connected(work, scheme))),
        );
        for (const [at, object] of objects.entries()) assert.deepEqual(jsonOf(replies[at]).objects, [object]);
        return COUNT / seconds;
      };
    },
  };
}

import assert from 'node:assert/strict';
import { setTimeout } from 'node:timers/promises';
import { jsonOf } from '../connection.ts';
import { type Exchange, postAll } from '../exchange.ts';
import { indicators, inEnvelopes, OBJECT_BYTES } from '../indicators.ts';
import { memoryGrowth } from '../memory.ts';
import { timed, type Workload } from '../workload.ts';

const COUNT = Math.floor((100 * 1024 * 1024 - '{"objects":[]}'.length) / (OBJECT_BYTES + 1));
const READ_PAUSE_MS = 5;

const fixture = async () => inEnvelopes(indicators(COUNT), COUNT)[0];

/** Gives the reply unparsed, since parsing it would delay this process's other requests. */
function post(exchange: Exchange, path: string, envelope: Buffer, chunked = false) {
  return exchange.connected((connection) => {
    if (!chunked) return connection.request('POST', path, envelope);
    const framed = [
      Buffer.from(`${envelope.length.toString(16)}\r\n`),
      envelope,
      Buffer.from('\r\n0\r\n\r\n'),
    ];
    return connection.request('POST', path, Buffer.concat(framed), 'Transfer-Encoding: chunked\r\n');
  });
}

const reads: Workload = {
  name: 'large-post-reads',
  description: 'GET one object while 100 MiB are posted, 99th percentile',
  unit: 'ms',
  once: true,
  fixture,
  async prepare(exchange, envelope: Buffer) {
    const [object] = indicators(1);
    const readPath = await exchange.newCollection();
    await postAll(exchange, readPath, inEnvelopes([object]), 1);
    return async () => {
      let posting = true;
      const posted = post(exchange, await exchange.newCollection(), envelope).finally(() => {
        posting = false;
      });
      const times: number[] = [];
      await exchange.connected(async (connection) => {
        while (posting) {
          const { result, seconds } = await timed(() =>
            connection.request('GET', `${readPath}${object.id}/`),
          );
          assert.deepEqual(jsonOf(result).objects, [object]);
          times.push(seconds * 1000);
          await setTimeout(READ_PAUSE_MS);
        }
      });
      assert.equal(jsonOf(await posted, 202).success_count, COUNT);
      return times.sort((a, b) => a - b)[Math.floor(times.length * 0.99)];
    };
  },
};

function memory(name: string, posts: number, description: string): Workload {
  return {
    name,
    description,
    unit: 'times one body',
    once: true,
    fixture,
    prepare: async (exchange, envelope: Buffer) => async () => {
      const paths = await Promise.all(Array.from({ length: posts }, () => exchange.newCollection()));
      const postAtOnce = async (path: string, at: number) =>
        assert.equal(jsonOf(await post(exchange, path, envelope, at % 2 === 1), 202).success_count, COUNT);
      return (
        (await memoryGrowth(exchange.server, () => Promise.all(paths.map(postAtOnce)))) / envelope.length
      );
    },
  };
}

export const largePosts = [
  reads,
  memory('large-post-memory', 1, 'Peak memory growth, posting 100 MiB'),
  memory('large-post-queue', 3, 'Peak memory growth, three posts of 100 MiB at once, one chunked'),
];

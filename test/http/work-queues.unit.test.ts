import { expect, test } from 'vitest';
import { MAX_WAITING_BODIES, WorkQueue } from '../../lib/http/work-queues.ts';

const settle = () => new Promise((resolve) => setTimeout(resolve));

/** A job's name begins with its caller's letter. */
function queueOf(slots) {
  const [queue, pool, started] = [new WorkQueue(slots, 'Jobs take turns'), { options: {} }, []];
  function add(name) {
    const client = new AbortController();
    const job = { finish: () => {}, leave: () => client.abort(), status: undefined };
    const request = new Request('http://localhost/', { signal: client.signal });
    const work = () => new Promise((finish) => started.push(name) && Object.assign(job, { finish }));
    queue.take(pool, { name: name[0], request }, work).catch(({ status }) => Object.assign(job, { status }));
    return Object.assign(job, { request });
  }
  return { add, started };
}

test('callers take turns', async () => {
  const { add, started } = queueOf(1);
  const jobs = new Map(['a1', 'a2', 'a3', 'b1', 'b2', 'c1'].map((name) => [name, add(name)]));
  for (const _ of jobs) {
    jobs.get(started.at(-1)).finish();
    await settle();
  }
  expect(started).toEqual(['a1', 'b1', 'c1', 'a2', 'b2', 'a3']);
});

test('one caller leaves a slot free for the others', async () => {
  const { add, started } = queueOf(2);
  const [a1, , b1] = ['a1', 'a2', 'b1'].map(add);
  b1.finish();
  await settle();
  expect(started).toEqual(['a1', 'b1']);
  a1.finish();
  await settle();
  expect(started).toEqual(['a1', 'b1', 'a2']);
});

test('in a full list, the caller with the most places gives one up', async () => {
  const { add, started } = queueOf(1);
  const flood = Array.from({ length: MAX_WAITING_BODIES + 2 }, (_, at) => add(`a${at}`));
  add('b1');
  flood[0].finish();
  await settle();
  expect(flood.slice(-3).map(({ status }) => status)).toEqual([undefined, 503, 503]);
  expect(started).toEqual(['a0', 'b1']);
});

test('a waiter whose client leaves is dropped, and a running job is not', async () => {
  const { add, started } = queueOf(1);
  const [a1, b1] = ['a1', 'b1', 'c1'].map(add);
  a1.leave();
  b1.leave();
  await settle();
  expect([a1.status, b1.status, started]).toEqual([undefined, 408, ['a1']]);
  a1.finish();
  await settle();
  expect(started).toEqual(['a1', 'c1']);
});

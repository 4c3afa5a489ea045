import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { readBody } from '../../lib/http/body.ts';
import { uploads, withSlotIfLarge } from '../../lib/http/work-queues.ts';
import { stated } from '../support/limits-page.ts';

beforeEach(() => void vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] }));
afterEach(() => void vi.useRealTimers());
const pass = (seconds) => vi.advanceTimersByTimeAsync(seconds * 1000);

/** Slots are counted for each pool, which is never queried here. */
const pool = { options: {} };
const LARGE = stated('A body that never waits').limit + 1;
const stall = stated('A body that stalls');

/** A chunked upload whose first `bytes` have arrived. `outcome` becomes its size or the refusal's status. */
function upload(bytes) {
  let sender!: ReadableStreamDefaultController;
  const body = new ReadableStream({
    start: (controller) => {
      sender = controller;
    },
  });
  const request = new Request('http://localhost/', { method: 'POST', body, duplex: 'half' } as RequestInit);
  sender.enqueue(new Uint8Array(bytes));
  const state = { sender, outcome: undefined };
  withSlotIfLarge(uploads, pool, { name: crypto.randomUUID(), request }, () =>
    readBody(request, { bytes: 2 * LARGE }),
  )
    .then(
      ({ length }) => length,
      ({ status }) => status,
    )
    .then((outcome) => Object.assign(state, { outcome }));
  return state;
}

test.each([
  ['stalls', 0],
  ['trickles', 1],
])('a small body that %s is refused at the stated time', async (_name, bytesASecond) => {
  const slow = upload(10);
  for (let second = 0; second <= stall.limit; second++) {
    if (second < stall.limit) expect(slow.outcome).toBeUndefined();
    if (bytesASecond) slow.sender.enqueue(new Uint8Array(bytesASecond));
    await pass(1);
  }
  expect(slow.outcome).toBe(stall.outcome);
});

test('a slow but steady body may take as long as it needs', async () => {
  const steady = upload(0);
  for (let second = 0; second < 600; second++) {
    steady.sender.enqueue(new Uint8Array(4200));
    await pass(1);
  }
  steady.sender.close();
  await pass(0);
  expect([steady.outcome, vi.getTimerCount()]).toEqual([600 * 4200, 0]);
});

test('without temporary files, stalled large uploads give up their slots, and small ones never wait', async () => {
  const atOnce = stated('Large tracker uploads and imports at once').limit;
  const stalled = Array.from({ length: atOnce }, () => upload(LARGE));
  const [large, small] = [upload(LARGE), upload(LARGE - 1)];
  large.sender.close();
  small.sender.close();
  await pass(1);
  expect([large.outcome, small.outcome]).toEqual([undefined, LARGE - 1]);
  await pass(stall.limit);
  expect([...stalled, large].map(({ outcome }) => outcome)).toEqual([...stalled.map(() => 408), LARGE]);
});

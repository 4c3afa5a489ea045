import { expect, onTestFinished, test, vi } from 'vitest';
import { STALLED_MS, sharedRead } from '../../lib/db/shared-reads.ts';
import type { Db } from '../../lib/platform/db.ts';

/** A pool whose round trips end when the test says so. Each query's rows are its keys. */
function heldPool() {
  const trips: { queries: unknown[]; end(): void; fail(error: Error): void }[] = [];
  const batch = (queries: unknown[]) =>
    new Promise((resolve, fail) =>
      trips.push({ queries: queries.slice(1), end: () => resolve(queries), fail }),
    );
  return { db: Object.assign(() => {}, { batch, options: {} }) as unknown as Db, trips };
}

const echo = () =>
  sharedRead(
    (_db, keys: string[]) => keys as never,
    (rows) => rows.join(),
  );
const [accounts, objects] = [echo(), echo()];
const tick = () => new Promise((resolve) => setTimeout(resolve));

test('reads of any kind share a round trip, but only one that begins after they asked', async () => {
  const { db, trips } = heldPool();
  const first = [accounts(db, 'a'), objects(db, 'x')];
  await tick();
  const later = [accounts(db, 'a')];
  await tick();
  later.push(accounts(db, 'b'));
  trips[0].end();
  expect(await Promise.all(first)).toEqual(['a', 'x']);
  trips[1].end();
  expect(await Promise.all(later)).toEqual(['a,b', 'a,b']);
  expect(trips.map(({ queries }) => queries)).toEqual([[['a'], ['x']], [['a', 'b']]]);
});

test('a failed round trip does not fail those who wait for the next', async () => {
  const { db, trips } = heldPool();
  const failed = accounts(db, 'a');
  await tick();
  const next = accounts(db, 'b');
  trips[0].fail(new Error('lost'));
  await expect(failed).rejects.toThrow('lost');
  trips[1].end();
  expect(await next).toBe('b');
});

test('a round trip that never ends does not hold up later callers', async () => {
  const now = vi.spyOn(performance, 'now').mockReturnValue(0);
  onTestFinished(() => now.mockRestore());
  const { db, trips } = heldPool();
  accounts(db, 'a');
  await tick();
  const waiting = accounts(db, 'b');
  now.mockReturnValue(STALLED_MS + 1);
  accounts(db, 'c');
  await tick();
  trips[1].end();
  expect(await waiting).toBe('b,c');
});

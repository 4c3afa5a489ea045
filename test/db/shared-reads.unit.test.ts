import { expect, onTestFinished, test, vi } from 'vitest';
import { SharedReads, STALLED_MS } from '../../lib/db/shared-reads.ts';

test('callers share only a read that begins after they asked', async () => {
  const reads = new SharedReads<number>();
  let begun = 0;
  const get = (key: string) => reads.get(key, async () => ++begun);
  expect(await Promise.all([get('a'), get('a'), get('b'), get('a')])).toEqual([1, 3, 2, 3]);
  expect(await get('a')).toBe(4);
});

test('a failed read does not fail those who wait for the next', async () => {
  const reads = new SharedReads<string>();
  const failed = reads.get('a', () => Promise.reject(new Error('lost')));
  const next = reads.get('a', async () => 'found');
  await expect(failed).rejects.toThrow('lost');
  expect(await next).toBe('found');
});

test('a shared read is told what each of its callers wants', async () => {
  const reads = new SharedReads<string, string>();
  const get = (wanted: string) => reads.get('key', async (all) => all.join(), wanted);
  expect(await Promise.all(['a', 'b', 'c'].map(get))).toEqual(['a', 'b,c', 'b,c']);
});

test('a read that never ends does not hold up later callers', async () => {
  const now = vi.spyOn(performance, 'now').mockReturnValue(0);
  onTestFinished(() => now.mockRestore());
  const reads = new SharedReads<string>();
  reads.get('a', () => new Promise(() => {}));
  now.mockReturnValue(STALLED_MS + 1);
  expect(await reads.get('a', async () => 'found')).toBe('found');
});

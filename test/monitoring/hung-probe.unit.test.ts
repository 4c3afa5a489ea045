import { expect, onTestFinished, test, vi } from 'vitest';
import { createReadiness } from '../../lib/monitoring/readiness.ts';

test('a probe that never ends is shared for a while, and then another is sent', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const db = vi.fn(async () => []).mockReturnValueOnce(new Promise(() => {}));
  const readiness = createReadiness({ db, logger: { info() {}, warn() {} } });
  const ask = () =>
    readiness().then(
      () => 'ready',
      ({ message }) => message,
    );

  const first = ask();
  await vi.advanceTimersByTimeAsync(5000);
  expect([await first, await ask()]).toEqual(Array(2).fill('The database is unavailable'));
  expect(db).toHaveBeenCalledTimes(1);

  await vi.advanceTimersByTimeAsync(5000);
  expect(await ask()).toBe('ready');
});

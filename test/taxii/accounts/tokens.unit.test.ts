import { expect, onTestFinished, test, vi } from 'vitest';
import type { Holder } from '../../../lib/taxii/accounts/accounts.ts';
import { Tokens } from '../../../lib/taxii/accounts/tokens.ts';

test('a token that has been accepted still expires', async () => {
  vi.useFakeTimers({ toFake: ['Date'], now: 1_700_000_000_000 });
  onTestFinished(() => void vi.useRealTimers());
  const tokens = new Tokens('secret', 60);
  const token = await tokens.issue({ account: { id: 7 }, passwordHash: null, tokenGeneration: 0 } as Holder);
  expect(await tokens.verify(token)).toMatchObject({ account_id: 7 });
  vi.advanceTimersByTime(59_999);
  expect(tokens.remembered(token)).toMatchObject({ account_id: 7 });
  vi.advanceTimersByTime(1);
  expect(tokens.remembered(token)).toBeUndefined();
  expect(await tokens.verify(token)).toBeUndefined();
});

import { expect, onTestFinished, test, vi } from 'vitest';
import { Tokens } from '../../../lib/taxii/accounts/tokens.ts';

test('a token that has been accepted still expires', async () => {
  vi.useFakeTimers({ toFake: ['Date'], now: 1_700_000_000_000 });
  onTestFinished(() => void vi.useRealTimers());
  const tokens = new Tokens('secret', 60);
  const token = await tokens.issue(7);
  expect(await tokens.accountIdOf(token)).toBe(7);
  vi.advanceTimersByTime(59_999);
  expect(tokens.rememberedIdOf(token)).toBe(7);
  vi.advanceTimersByTime(1);
  expect(tokens.rememberedIdOf(token)).toBeUndefined();
  expect(await tokens.accountIdOf(token)).toBeUndefined();
});

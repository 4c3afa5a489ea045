import { expect, test } from 'vitest';
import { enrolmentUri, newSecret, stepOf } from '../../../lib/tracker/second-factor/totp.ts';
import { codeOf } from '../../support/second-factor.ts';

// "12345678901234567890", the key of RFC 6238's appendix B, whose codes have two more digits in front.
const SECRET = 'GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ';

test.each([
  [59, '94287082'],
  [1111111109, '07081804'],
  [1111111111, '14050471'],
  [1234567890, '89005924'],
  [2000000000, '69279037'],
  [20000000000, '65353130'],
])("RFC 6238's code at %i seconds", (seconds, code) => {
  const step = Math.floor(seconds / 30);
  expect(stepOf(SECRET, code.slice(2), seconds * 1000)).toBe(step);
  expect(codeOf(SECRET, step)).toBe(code.slice(2));
});

test('a clock may be one step out, and no more', () => {
  const steps = [998, 999, 1000, 1001, 1002].map((step) => stepOf(SECRET, codeOf(SECRET, step), 30_000_000));
  expect(steps).toEqual([undefined, 999, 1000, 1001, undefined]);
});

test.each(['', '28708', '0287082', 'éééééé', '😀😀😀'])('%j is no code', (code) => {
  expect(stepOf(SECRET, code, 59_000)).toBeUndefined();
});

test("a user's name stays within the label", () => {
  const secret = newSecret();
  const { pathname, searchParams } = new URL(enrolmentUri(secret, 'é:a?secret=AA&b#/'));
  expect(decodeURIComponent(pathname)).toBe('/Parapet:é a?secret=AA&b#/');
  expect(searchParams.getAll('secret')).toEqual([secret]);
  expect(secret).toMatch(/^[A-Z2-7]{32}$/);
});

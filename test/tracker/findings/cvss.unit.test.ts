import { expect, test } from 'vitest';
import { scoreVector } from '../../../lib/tracker/findings/cvss/score.ts';
import { severityOf } from '../../../lib/tracker/findings/severity.ts';

const BASE = 'CVSS:3.1/AV:N/AC:L/PR:N/UI:R/S:C/C:H/I:H/A:H';

test.each([
  [BASE, 9.6, 9.6, 9.7, 9.6],
  [`${BASE}/CR:X/MAV:X/E:X`, 9.6, 9.6, 9.7, 9.6],
  [`${BASE}/CR:M`, 9.6, 9.6, 9.7, 9.7],
  [`${BASE}/MC:N/MI:N/MA:N`, 9.6, 9.6, 0, 0],
  ['CVSS:3.1/A:H/I:H/C:H/S:C/UI:N/PR:N/AC:L/AV:N/E:U', 10, 9.1, 9.1, 9.1],
  // 5.0 × 0.92 must not round up to 4.7.
  ['CVSS:3.1/AV:N/AC:L/PR:L/UI:N/S:C/C:L/I:N/A:N/RC:U', 5, 4.6, 4.6, 4.6],
  // An inherited PR takes its weight from the modified scope.
  ['CVSS:3.1/AV:N/AC:L/PR:L/UI:N/S:U/C:L/I:N/A:N/MS:C', 4.3, 4.3, 5, 5],
])('%s is %d, %d, %d and counts as %d', (vector, base_score, temporal_score, environmental_score, score) => {
  expect(scoreVector(vector)).toMatchObject({
    vector,
    base_score,
    temporal_score,
    environmental_score,
    score,
  });
});

test.each([
  [BASE.slice(9), /must start with CVSS:3.1\//],
  [BASE.replace('3.1', '4.0'), /must start with/],
  [BASE.replace('/S:C', ''), /lacks S$/],
  [BASE.replace('AV:N', 'AV:X'), /AV must be one of N, A, L, P, not "X"/],
  [BASE.replace('AV:N', 'AV:NA'), /AV must be one of/],
  [`${BASE}/E:X/E:U`, /E is given twice/],
  [`${BASE}/AU:N`, /"AU:N" is not a metric/],
  [`${BASE}/`, /"" is not a metric/],
])('%s is refused', (vector, cause) => {
  expect(() => scoreVector(vector)).toThrow(cause);
});

test('the rating changes at 0.1, 4, 7 and 9', () => {
  expect([0, 0.1, 3.9, 4, 6.9, 7, 8.9, 9, 10].map(severityOf).join(' ')).toBe(
    'info low low medium medium high high critical critical',
  );
});

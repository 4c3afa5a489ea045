import { expect, test } from 'vitest';
import { scoreVector } from '../../../lib/tracker/findings/cvss/score.ts';
import { severityOf } from '../../../lib/tracker/findings/severity.ts';

const BASE = 'CVSS:3.1/AV:N/AC:L/PR:N/UI:R/S:C/C:H/I:H/A:H';
const TWO = 'CVSS:2.0/AV:N/AC:L/Au:N/C:P/I:N/A:N';
const FOUR = 'CVSS:4.0/AV:N/AC:L/AT:N/PR:N/UI:N/VC:H/VI:H/VA:H/SC:N/SI:N/SA:N';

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
  // 3.0 has the same constants in both formulas.
  [`${BASE.replace('3.1', '3.0')}/CR:M`, 9.6, 9.6, 9.6, 9.6],
  [FOUR, 9.3, 9.3, 9.3, 9.3],
  [`${FOUR}/E:U/U:Red`, 9.3, 8.1, 8.1, 8.1],
  [`${FOUR}/E:U/MAV:L`, 9.3, 8.1, 6.1, 6.1],
  [`${FOUR}/MSI:S`, 9.3, 9.3, 10, 10],
  // The first example in the guide to CVSS 2.
  ['CVSS:2.0/AV:N/AC:L/Au:N/C:N/I:N/A:C/E:F/RL:OF/RC:C', 7.8, 6.4, 6.4, 6.4],
  ['CVSS:2.0/AV:L/AC:H/Au:M/C:N/I:N/A:N', 0, 0, 0, 0],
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
  [BASE.replace('3.1', '5.0'), /must start with/],
  [BASE.replace('3.1', '4.0'), /not a CVSS 4.0 vector: UI must be one of N, P, A, not "R"/],
  [BASE.replace('3.1', '2.0'), /not a CVSS 2.0 vector: "PR:N" is not a metric/],
  [FOUR.replace('/AT:N', ''), /lacks AT$/],
  [FOUR.replace('SI:N', 'SI:S'), /SI must be one of H, L, N/],
  [`${FOUR}/U:Blue`, /U must be one of X, Clear, Green, Amber, Red/],
  ['CVSS:2.0/AV:N/AC:L/Au:N/C:N/I:N/A:C/CDP:H', /environmental metrics, which are scored only from/],
  [`CVSS3#${BASE.slice(9)}`, /must start with/],
  ['https://example.com/', /must start with/],
  [`${BASE} ${BASE}`, /A must be one of/],
  [BASE.replace('/S:C', ''), /lacks S$/],
  [BASE.replace('AV:N', 'AV:X'), /AV must be one of N, A, L, P, not "X"/],
  [BASE.replace('AV:N', 'AV:NA'), /AV must be one of/],
  [`${BASE}/E:X/E:U`, /E is given twice/],
  [`${BASE}/AU:N`, /"AU:N" is not a metric/],
  [`${BASE}/`, /may have been cut short/],
])('%s is refused', (vector, cause) => {
  expect(() => scoreVector(vector)).toThrow(cause);
});

test('a vector of 4.0 or 2.0 is written as its specification asks', () => {
  expect(scoreVector(`cvss:4.0/u:amber/e:x/${FOUR.slice(9).toLowerCase()}`).vector).toBe(
    `${FOUR}/E:X/U:Amber`,
  );
  expect(scoreVector('CVSS:2.0/AU:N/AV:N/AC:L/C:P/I:N/A:N').vector).toBe(
    'CVSS:2.0/AV:N/AC:L/Au:N/C:P/I:N/A:N',
  );
});

test.each([
  [`9.6 (${BASE})`, BASE],
  [`"${BASE}".`, BASE],
  [BASE.replaceAll('/', ' /\n\u200b'), BASE],
  [`https://www.first.org/cvss/calculator/4.0#${FOUR}`, FOUR],
  [`https://nvd.nist.gov/vuln-metrics/cvss/v3-calculator?vector=${BASE.slice(9)}&version=3.1`, BASE],
  [`https://nvd.nist.gov/vuln-metrics/cvss/v2-calculator?name=CVE-2099-1&vector=(${TWO.slice(9)})`, TWO],
  [`${FOUR.slice(9)}/AU:Y`, `${FOUR}/AU:Y`],
  [`CVSS2#${TWO.slice(9)}`, TWO],
  [`CVSSv3.1: ${BASE.slice(9)}`, BASE],
])('%j is read as %s', (pasted, vector) => {
  expect(scoreVector(pasted).vector).toBe(vector);
});

test('the rating changes at 0.1, 4, 7 and 9', () => {
  expect([0, 0.1, 3.9, 4, 6.9, 7, 8.9, 9, 10].map(severityOf).join(' ')).toBe(
    'info low low medium medium high high critical critical',
  );
});

import { expect, test } from 'vitest';
import { formatInterval, readInterval } from '../../lib/formats/text/interval.ts';

test.each([
  ['90s', 90],
  ['15m', 900],
  ['36h', 129_600],
  ['7d', 604_800],
])('%s is %i seconds, both ways', (text, secs) => {
  expect([readInterval(text), formatInterval(secs)]).toEqual([secs, text]);
});

test.each(['', '15', '0m', '-1h', '1.5h', '1y', '1h30m'])('%j is no interval', (text) => {
  expect(readInterval(text)).toBeUndefined();
});

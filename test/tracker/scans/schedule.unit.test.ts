import { expect, test } from 'vitest';
import type { Pentest } from '../../../lib/tracker/operations/pentest.ts';
import { whyNotNow } from '../../../lib/tracker/scans/guard/schedule.ts';

const open = { status: 'active', scans_paused: false, time_zone: 'UTC', scan_windows: [] };
const why = (fields, at) => whyNotNow({ ...open, ...fields } as Pentest, new Date(at));
const windowIn = (time_zone, day, from, to) => ({ time_zone, scan_windows: [{ days: [day], from, to }] });

/** The moments at which a schedule opens or closes, in the three days from a date. */
function changes(fields, date) {
  const moments = Array.from({ length: 3 * 48 }, (_, step) => Date.parse(date) + step * 1_800_000);
  return moments
    .filter((at) => Boolean(why(fields, at)) !== Boolean(why(fields, at - 1)))
    .map((at) => `${why(fields, at) ? 'closes' : 'opens'} ${new Date(at).toISOString().slice(8, 16)}`)
    .join(', ');
}

test.each([
  [{}, undefined],
  [{ status: 'planning' }, undefined],
  [{ status: 'reporting' }, undefined],
  [{ status: 'completed' }, 'The engagement is completed'],
  [{ status: 'archived' }, 'The engagement is archived'],
  [{ scans_paused: true }, 'Scans are paused'],
  [{ starts_on: '2030-01-08' }, 'The engagement starts on 2030-01-08 (UTC)'],
  [{ ends_on: '2030-01-06' }, 'The engagement ended on 2030-01-06 (UTC)'],
  [windowIn('UTC', 'tue', '00:00', '24:00'), 'No scan window is open (UTC)'],
])('on a Monday, %j gives %s', (fields, reason) => {
  expect(why(fields, '2030-01-07T12:00Z')).toBe(reason);
});

// 6 January 2030 is a Sunday. Berlin's clocks change on 31 March and 27 October, both Sundays.
test.each([
  [
    'dates',
    { time_zone: 'Pacific/Auckland', starts_on: '2030-01-07', ends_on: '2030-01-07' },
    '2030-01-06',
    'opens 06T11:00, closes 07T11:00',
  ],
  [
    'office hours',
    windowIn('Asia/Kolkata', 'mon', '09:00', '17:00'),
    '2030-01-06',
    'opens 07T03:30, closes 07T11:30',
  ],
  [
    'a whole day',
    windowIn('America/Los_Angeles', 'sun', '00:00', '24:00'),
    '2030-01-06',
    'opens 06T08:00, closes 07T08:00',
  ],
  ['Sunday night', windowIn('UTC', 'sun', '22:00', '06:00'), '2030-01-06', 'opens 06T22:00, closes 07T06:00'],
  ['until 00:00', windowIn('UTC', 'sun', '22:00', '00:00'), '2030-01-06', 'opens 06T22:00, closes 07T00:00'],
  [
    'the last night',
    { ...windowIn('UTC', 'sun', '22:00', '06:00'), ends_on: '2030-01-06' },
    '2030-01-06',
    'opens 06T22:00, closes 07T00:00',
  ],
  [
    'a short night',
    windowIn('Europe/Berlin', 'sat', '22:00', '06:00'),
    '2030-03-30',
    'opens 30T21:00, closes 31T04:00',
  ],
  [
    'a long night',
    windowIn('Europe/Berlin', 'sat', '22:00', '06:00'),
    '2030-10-26',
    'opens 26T20:00, closes 27T05:00',
  ],
  ['a skipped hour', windowIn('Europe/Berlin', 'sun', '02:00', '03:00'), '2030-03-30', ''],
  [
    'a repeated hour',
    windowIn('Europe/Berlin', 'sun', '02:00', '03:00'),
    '2030-10-26',
    'opens 27T00:00, closes 27T02:00',
  ],
  [
    'two windows',
    {
      scan_windows: [
        { days: ['sun', 'mon'], from: '08:00', to: '09:00' },
        { days: ['mon'], from: '09:00', to: '10:00' },
      ],
    },
    '2030-01-06',
    'opens 06T08:00, closes 06T09:00, opens 07T08:00, closes 07T10:00',
  ],
])('the clock on the wall decides: %s', (_name, fields, date, expected) => {
  expect(changes(fields, date)).toBe(expected);
});

import { z } from 'zod';
import { line, text, word } from '../../formats/input/fields.ts';
import { valueFilter, valuesInput } from '../fields/schemas.ts';
import { CLIENT_READS, dateInput } from '../operations/fields.ts';
import { commaList, listQuery, searchText, sortBy } from '../operations/lists.ts';
import { pentestStatuses, weekdays } from '../vocabularies.ts';

/** `mon`, `Monday`, or its ISO number; 0 is Sunday too. */
const weekday = z.preprocess((day) => {
  if (typeof day === 'number') return weekdays[day === 0 ? 6 : day - 1] ?? day;
  return typeof day === 'string'
    ? day.replace(/^(mon|tue|wed|thu|fri|sat|sun)(s|nes|rs|ur)?day$/i, '$1')
    : day;
}, word(weekdays)) as z.ZodType<(typeof weekdays)[number], (typeof weekdays)[number]>;

const clockTime = z.string().regex(/^(([01]\d|2[0-3]):[0-5]\d|24:00)$/, 'must be a time such as 09:00');

const scanWindow = z
  .strictObject({ days: z.array(weekday).min(1).max(7), from: clockTime, to: clockTime })
  .refine(
    ({ from, to }) => from !== to && from !== '24:00',
    'must not start at 24:00 or end when it starts; a whole day is 00:00 to 24:00',
  );

function isTimeZone(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat('en', { timeZone }));
  } catch {
    return false;
  }
}

export const pentestChanges = z
  .strictObject({
    name: line(300).describe(CLIENT_READS),
    // Never all digits, so that a code cannot be mistaken for an id.
    code: line(64)
      .refine((code) => !/^\d+$/.test(code), 'must not be all digits')
      .describe(CLIENT_READS),
    client: text(300).nullable().describe(CLIENT_READS),
    description: text(100_000).nullable().describe(`Markdown that opens the report's scope. ${CLIENT_READS}`),
    executive_summary: text(100_000).nullable().describe(`Markdown that opens the report. ${CLIENT_READS}`),
    status: word(pentestStatuses),
    starts_on: dateInput.nullable(),
    ends_on: dateInput.nullable(),
    time_zone: line(64).refine(isTimeZone, 'must be a time zone such as Europe/Berlin'),
    scan_windows: z.array(scanWindow).max(50),
    scans_paused: z.boolean(),
    excluded_ports: z.array(z.int().min(1).max(65535)).max(10_000),
    review_required: z.boolean().describe('Only approved findings are delivered'),
    restricted: z.boolean().describe('Only its members and the owners see it. For admins to change'),
    fields: valuesInput,
  })
  .partial();
export type PentestChanges = z.output<typeof pentestChanges>;

export const pentestInput = pentestChanges.required({ name: true });
export type PentestInput = z.output<typeof pentestInput>;

export const pentestQuery = listQuery.extend({
  q: searchText,
  status: commaList(word(pentestStatuses)),
  code: text(64).optional(),
  field: valueFilter,
  sort: sortBy(['created_at', 'updated_at', 'name', 'code', 'id'], '-created_at'),
});
export type PentestQuery = z.output<typeof pentestQuery>;

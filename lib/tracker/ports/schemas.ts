import { z } from 'zod';
import { quote, Refusal } from '../../core/refusal.ts';
import { flag, integer, text, word } from '../../formats/input/fields.ts';
import { locatorFields } from '../hosts/locate.ts';
import { converted, timestamp } from '../operations/fields.ts';
import { commaList, listQuery, searchText, sortBy } from '../operations/lists.ts';
import { canonicalHost } from '../values/asset-value.ts';
import { portStates, protocols } from '../vocabularies.ts';

export const portSchema = z
  .object({
    id: z.int(),
    host: z.string(),
    port: z.int(),
    protocol: z.enum(protocols),
    state: z.enum(portStates),
    service: z.string().nullable(),
    product: z.string().nullable(),
    version: z.string().nullable(),
    extra_info: z.string().nullable(),
    scripts: z.record(z.string(), z.string()),
    first_seen: timestamp,
    last_seen: timestamp,
  })
  .meta({ id: 'Port' });
export type Port = z.output<typeof portSchema>;

const MAX_PORT = 65535;

function readSpan(typed: string): [first: number, last: number] {
  const [, from, to = from] = /^(\d+)(?:\s*[-–]\s*(\d+))?$/.exec(typed) ?? [];
  const [first, last] = [Number(from), Number(to)];
  if (first <= last && last <= MAX_PORT) return [first, last];
  throw new Refusal(
    'invalid',
    `must be a number up to ${MAX_PORT} or a range such as 80-443, not ${quote(typed)}`,
  );
}

const numberOrText = z.union([integer(0, MAX_PORT), text(100)]).transform(String);
const portSpan = converted(numberOrText as z.ZodType<string, string>, readSpan);

export const portQuery = listQuery.extend({
  q: searchText,
  host: commaList(converted(text(300), canonicalHost)),
  port: commaList(portSpan).describe('Numbers and ranges, such as 22,80-443'),
  protocol: commaList(word(protocols)),
  service: commaList(text(200).toLowerCase()),
  state: commaList(word(portStates)),
  sort: sortBy(['host', 'port', 'service', 'last_seen', 'id'], 'host'),
});
export type PortQuery = z.output<typeof portQuery>;

export const pentestPortQuery = portQuery.extend({
  repeats: flag()
    .optional()
    .describe('With false each open service is listed once, as the summary counts it'),
});
export type PentestPortQuery = z.output<typeof pentestPortQuery>;

export const assetPortQuery = portQuery.extend(locatorFields);
export type AssetPortQuery = z.output<typeof assetPortQuery>;

import { z } from 'zod';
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

export const portQuery = listQuery.extend({
  q: searchText,
  host: commaList(converted(text(300), canonicalHost)),
  port: commaList(integer(0, 65535)),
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

import { z } from 'zod';
import { line, text, word } from '../../formats/input/fields.ts';
import { assetSchema, keptOutField } from '../assets/schemas.ts';
import { locatorFields } from '../hosts/locate.ts';
import { CLIENT_READS, converted } from '../operations/fields.ts';
import { commaList, listQuery, searchText, sortBy } from '../operations/lists.ts';
import { MAX_LIST_VALUES } from '../scope/reading/limits.ts';
import { readRange } from '../scope/reading/ranges.ts';
import { parseRange, rangeText } from '../values/addresses.ts';
import { canonicalAddress, MAX_VALUE_BYTES } from '../values/asset-value.ts';
import { assetKinds, scopes } from '../vocabularies.ts';

const cidrInput = converted(line(200), readRange);

const warnings = z.array(z.string()).describe('Where a value stands for more than it may seem to');

const passedOver = z
  .array(z.object({ value: z.string(), reason: z.string() }))
  .describe('The exclusions that were left as they are');
export type PassedOver = z.output<typeof passedOver>;

export const rangeSchema = z
  .object({
    id: z.int(),
    pentest_id: z.int(),
    cidr: z.string(),
    first_address: z.string(),
    last_address: z.string(),
    size: z.union([z.int(), z.string()]).describe('How many addresses; a decimal string beyond 2^53'),
    label: z.string().nullable(),
    scope: z.enum(scopes),
    effective_scope: z
      .enum(scopes)
      .describe('`out_of_scope` where all of it is excluded, and otherwise `scope`'),
    notes: z.string().nullable(),
  })
  .meta({ id: 'IpRange' });
export type IpRange = z.output<typeof rangeSchema>;

export const savedRangeSchema = rangeSchema.extend({ warnings: warnings.optional() });
export type SavedRange = z.output<typeof savedRangeSchema>;

export const rangeChanges = z
  .strictObject({
    cidr: cidrInput,
    label: text(300).nullable().describe(CLIENT_READS),
    scope: word(scopes),
    notes: text(100_000).nullable(),
  })
  .partial();
export type RangeChanges = z.output<typeof rangeChanges>;

export const rangeInput = rangeChanges.required({ cidr: true });
export type RangeInput = z.output<typeof rangeInput>;

export const applyInput = rangeChanges.required({ cidr: true, scope: true });
export type ApplyInput = z.output<typeof applyInput>;

export const appliedSchema = z.object({
  range: rangeSchema,
  updated: z.int(),
  passed_over: passedOver,
  warnings,
});
export type Applied = z.output<typeof appliedSchema>;

export const rangeQuery = listQuery.extend({
  q: searchText,
  scope: commaList(word(scopes)),
  cidr: converted(line(200), (typed) => readRange(typed).cidr).optional(),
  contains: converted(line(200), canonicalAddress).optional(),
  sort: sortBy(['cidr', 'label', 'scope', 'created_at', 'id'], 'cidr'),
});
export type RangeQuery = z.output<typeof rangeQuery>;

export const holdingQuery = listQuery.extend(locatorFields);
export type HoldingQuery = z.output<typeof holdingQuery>;

const marking = {
  scope: word(scopes),
  kind: word(assetKinds).optional().describe('For the assets that are created; inferred when absent'),
};

export const markInput = z.strictObject({ value: text(MAX_VALUE_BYTES), ...marking });
export type MarkInput = z.output<typeof markInput>;

export const bulkMarkInput = z.strictObject({
  values: z.array(text(MAX_VALUE_BYTES)).min(1).max(MAX_LIST_VALUES),
  ...marking,
  keep_exclusions: z.boolean().optional().describe('Pass an exclusion over even if it is the only value'),
});
export type BulkMarkInput = z.output<typeof bulkMarkInput>;

export const bulkMarkedSchema = z.object({
  created: z.int(),
  updated: z.int(),
  items: z.array(assetSchema),
  ranges: z.array(rangeSchema),
  passed_over: passedOver,
  warnings,
});
export type BulkMarked = z.output<typeof bulkMarkedSchema>;

export const listInput = z.strictObject({
  items: z
    .array(
      z.strictObject({
        value: text(MAX_VALUE_BYTES),
        scope: word(['in_scope', 'out_of_scope']),
        label: text(300)
          .optional()
          .describe(
            "Becomes a range's label or an asset's notes, where it has none. The client will read a label",
          ),
      }),
    )
    .min(1)
    .max(MAX_LIST_VALUES),
});
export type ListInput = z.output<typeof listInput>;

const mapPort = z.object({
  id: z.int(),
  port: z.int(),
  protocol: z.string(),
  state: z.string(),
  service: z.string().nullable(),
});
export type MapPort = z.output<typeof mapPort>;

const mapName = assetSchema
  .pick({ value: true, scope: true, effective_scope: true })
  .extend({ id: z.int().nullable().describe('Null when the name is not an asset') });
export type MapName = z.output<typeof mapName>;

const mapHost = assetSchema
  .pick({ id: true, value: true, reachability: true, scope: true, effective_scope: true })
  .extend({ ...keptOutField, ports: z.array(mapPort) });
export type MapHost = z.output<typeof mapHost>;

const mapAddress = mapHost.extend({ names: z.array(mapName) }).meta({ id: 'MapAddress' });
export type MapAddress = z.output<typeof mapAddress>;

export interface MapRange extends IpRange {
  ranges: MapRange[];
  addresses: MapAddress[];
}

const mapRange: z.ZodType<MapRange> = z
  .object({ ...rangeSchema.shape, ranges: z.array(z.lazy(() => mapRange)), addresses: z.array(mapAddress) })
  .meta({ id: 'MapRange' });

export const rangeMapSchema = z.object({
  ranges: z.array(mapRange),
  outside: z.array(mapAddress).describe('The addresses outside every range'),
  names: z.array(mapHost).describe('The domain assets with no known address'),
  truncated: z.boolean(),
});
export type RangeMap = z.output<typeof rangeMapSchema>;

export const branchQuery = listQuery.extend({
  of: converted(line(200), (typed) =>
    /^(outside|names)$/.test(typed) ? typed : rangeText(parseRange(typed)),
  )
    .optional()
    .describe('A declared range, `outside` or `names`; the outermost ranges when absent'),
});
export type BranchQuery = z.output<typeof branchQuery>;

export const branchItem = z.union([rangeSchema, mapAddress]);

import { z } from 'zod';
import { flag, line, text, word } from '../../formats/input/fields.ts';
import { timestamp } from '../operations/fields.ts';
import { commaList, listQuery, searchText, sortBy } from '../operations/lists.ts';
import { idOf } from '../operations/resources.ts';
import { assetKinds, checkStatuses } from '../vocabularies.ts';

const MAX_LABEL_LENGTH = 200;
const MAX_NOTES_LENGTH = 20_000;
const MAX_BULK_IDS = 500;

export type CheckStatus = (typeof checkStatuses)[number];

export const checkSchema = z
  .object({
    id: z.int(),
    asset_id: z.int(),
    ref: z.string(),
    category: z.string(),
    title: z.string(),
    guidance: z.string(),
    status: z.enum(checkStatuses),
    notes: z.string().nullable(),
    updated_at: timestamp.nullable(),
  })
  .meta({ id: 'Check' });
export type Check = z.output<typeof checkSchema>;

export const checkChanges = z
  .strictObject({ status: word(checkStatuses), notes: text(MAX_NOTES_LENGTH).nullable() })
  .partial();
export type CheckChanges = z.output<typeof checkChanges>;

export const bulkChanges = checkChanges.required({ status: true }).extend({
  // An empty selection is refused, because leaving it out selects every check.
  check_ids: z.array(idOf('check')).min(1).max(MAX_BULK_IDS).nullish(),
  category: line(MAX_LABEL_LENGTH).nullish(),
});
export type CheckBulkChanges = z.output<typeof bulkChanges>;

export const bulkResultSchema = z.object({ updated: z.int(), items: z.array(checkSchema) });
export type BulkCheckResult = z.output<typeof bulkResultSchema>;

const labels = commaList(line(MAX_LABEL_LENGTH).toLowerCase());

export const checkQuery = listQuery.extend({
  asset_id: idOf('asset').optional(),
  open: flag().default(true).describe("With false, reads an asset's checks without creating its catalogue"),
  q: searchText,
  status: commaList(word(checkStatuses)),
  category: labels,
  ref: labels,
  sort: sortBy(['asset_id', 'ref', 'category', 'status', 'updated_at', 'id'], 'asset_id'),
});
export type CheckQuery = z.output<typeof checkQuery>;

const tallySchema = z.object({
  total: z.int(),
  done: z.int(),
  percent: z.number(),
  by_status: z.record(z.enum(checkStatuses), z.int()),
});
export type CheckCounts = z.output<typeof tallySchema>;

export const coverageSchema = tallySchema
  .extend({
    assets: z.array(tallySchema.extend({ asset_id: z.int(), kind: z.enum(assetKinds), value: z.string() })),
    assets_total: z.int(),
  })
  .meta({ id: 'Coverage' });
export type Coverage = z.output<typeof coverageSchema>;

/** Pages through `assets`, which is whole for all but the largest engagements. */
export const coverageQuery = listQuery.extend({ page_size: listQuery.shape.page_size.unwrap().default(500) });
export type CoverageQuery = z.output<typeof coverageQuery>;

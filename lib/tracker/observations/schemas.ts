import { z } from 'zod';
import { isStorable, text, word } from '../../formats/input/fields.ts';
import { engagementFields, notesInput, valueInput } from '../assets/schemas.ts';
import { instantInput, timestamp } from '../operations/fields.ts';
import { commaList, listQuery, searchText, sortBy } from '../operations/lists.ts';
import { idOf } from '../operations/resources.ts';
import { assetKinds, observationKinds, scopes } from '../vocabularies.ts';

const MAX_VALUE_LENGTH = 100_000;
const MAX_SOURCE_LENGTH = 300;
const MAX_BULK_ITEMS = 10_000;
const MAX_DATA_DEPTH = 32;
const MAX_DATA_LENGTH = 256 * 1024;

function faultIn(value: unknown, depth: number): string | undefined {
  if (typeof value === 'string' && !isStorable(value)) return 'must not contain NUL or a lone surrogate';
  if (typeof value === 'number' && !Number.isFinite(value)) return 'holds a number that is too large';
  if (typeof value !== 'object' || value === null) return undefined;
  if (depth === MAX_DATA_DEPTH) return `must be nested at most ${MAX_DATA_DEPTH} levels deep`;
  for (const part of Array.isArray(value) ? value : Object.entries(value).flat()) {
    const fault = faultIn(part, depth + 1);
    if (fault) return fault;
  }
  return undefined;
}

/** Any JSON that PostgreSQL can store. */
const dataInput = z.unknown().superRefine((value, context) => {
  const message =
    faultIn(value, 0) ??
    (JSON.stringify(value ?? null).length > MAX_DATA_LENGTH &&
      `must have at most ${MAX_DATA_LENGTH} characters as JSON`);
  if (message) context.addIssue({ code: 'custom', message });
});

export const MAX_BULK_BYTES = 8 * 1024 * 1024;

export const observationSchema = z
  .object({
    id: z.int(),
    pentest_id: z.int(),
    asset_id: z.int(),
    kind: z.enum(observationKinds),
    value: z.string(),
    source: z.string().nullable(),
    data: z.unknown(),
    notes: z.string().nullable(),
    first_seen: timestamp,
    last_seen: timestamp,
  })
  .meta({ id: 'Observation' });
export type Observation = z.output<typeof observationSchema>;

export const orgObservationSchema = observationSchema.extend(engagementFields).meta({ id: 'OrgObservation' });
export type OrgObservation = z.output<typeof orgObservationSchema>;

export const observationChanges = z
  .strictObject({
    asset_id: idOf('asset'),
    kind: word(observationKinds),
    value: text(MAX_VALUE_LENGTH).trim().min(1),
    source: text(MAX_SOURCE_LENGTH).nullable(),
    data: dataInput,
    notes: notesInput,
    first_seen: instantInput,
    last_seen: instantInput,
  })
  .partial();
export type ObservationChanges = z.output<typeof observationChanges>;

export const observationInput = observationChanges
  .required({ value: true })
  .extend({ asset: valueInput.optional().describe("The asset's value or alias, in place of `asset_id`") });
export type ObservationInput = z.output<typeof observationInput>;

export const bulkInput = z.strictObject({
  items: z.array(observationInput).max(MAX_BULK_ITEMS),
  asset_id: idOf('asset').optional().describe('For the items that name no asset'),
});
export type BulkInput = z.output<typeof bulkInput>;

export const bulkResult = z.object({
  items: z.array(observationSchema),
  total: z.int(),
  created: z.int(),
  updated: z.int(),
});
export type BulkObservationResult = z.output<typeof bulkResult>;

export const assetObservationQuery = listQuery.extend({
  q: searchText,
  kind: commaList(word(observationKinds)),
  source: commaList(text(MAX_SOURCE_LENGTH).toLowerCase()),
  sort: sortBy(['id', 'value', 'kind', 'first_seen', 'last_seen'], 'id'),
});

export const observationQuery = assetObservationQuery.extend({ asset_id: idOf('asset').optional() });
export type ObservationQuery = z.output<typeof observationQuery>;

export const orgObservationQuery = observationQuery.extend({ pentest_id: idOf('pentest').optional() });
export type OrgObservationQuery = z.output<typeof orgObservationQuery>;

export const promotionInput = z.strictObject({
  observation_id: idOf('observation'),
  kind: word(assetKinds).nullish(),
  scope: word(scopes).optional(),
});
export type PromotionInput = z.output<typeof promotionInput>;

export const demotionInput = z.strictObject({ parent_asset_id: idOf('asset') });

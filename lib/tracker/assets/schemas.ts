import { z } from 'zod';
import { text, word } from '../../formats/input/fields.ts';
import { locatorFields } from '../hosts/locate.ts';
import { timestamp } from '../operations/fields.ts';
import { commaList, listQuery, searchText, sortBy } from '../operations/lists.ts';
import { idOf } from '../operations/resources.ts';
import { MAX_VALUE_BYTES } from '../values/asset-value.ts';
import { assetKinds, reachabilities, scopes } from '../vocabularies.ts';

const MAX_NOTES_LENGTH = 100_000;
const MAX_DELETED_AT_ONCE = 10_000;

export const assetSchema = z
  .object({
    id: z.int(),
    pentest_id: z.int(),
    kind: z.enum(assetKinds),
    value: z.string(),
    reachability: z.enum(reachabilities),
    scope: z.enum(scopes),
    effective_scope: z.enum(scopes),
    notes: z.string().nullable(),
    created_at: timestamp,
  })
  .meta({ id: 'Asset' });
export type Asset = z.output<typeof assetSchema>;

export const keptOutField = {
  kept_out: z
    .literal(true)
    .optional()
    .describe('In scope by the markings, but an excluded name or alias keeps it out'),
};

export const listedAssetSchema = assetSchema.extend(keptOutField);
export type ListedAsset = z.output<typeof listedAssetSchema>;

/** What a row of an organization-wide list says of its engagement. */
export const engagementFields = { pentest_code: z.string(), pentest_name: z.string() };

export const orgAssetSchema = assetSchema.extend(engagementFields).meta({ id: 'OrgAsset' });
export type OrgAsset = z.output<typeof orgAssetSchema>;

export const valueInput = text(MAX_VALUE_BYTES).trim().min(1);
export const notesInput = text(MAX_NOTES_LENGTH).nullable();

export const assetChanges = z
  .strictObject({
    kind: word(assetKinds),
    value: valueInput,
    reachability: word(reachabilities),
    scope: word(scopes),
    notes: notesInput,
  })
  .partial();
export type AssetChanges = z.output<typeof assetChanges>;

export const assetInput = assetChanges.required({ kind: true, value: true }).extend({
  keep_exclusions: z
    .boolean()
    .optional()
    .describe('Leave it undecided if in_scope would override an exclusion'),
});
export type AssetInput = z.output<typeof assetInput>;

export const createdAssetSchema = assetSchema.extend({
  passed_over: z.string().optional().describe('Why keep_exclusions left it undecided'),
});
export type CreatedAsset = z.output<typeof createdAssetSchema>;

export const deletionInput = z.strictObject({
  asset_ids: z.array(idOf('asset')).min(1).max(MAX_DELETED_AT_ONCE),
});

export const deletedAssetsSchema = z.object({ deleted: z.int(), values: z.array(z.string()) });
export type DeletedAssets = z.output<typeof deletedAssetsSchema>;

export const assetQuery = listQuery.extend({
  q: searchText,
  value: locatorFields.value,
  kind: commaList(word(assetKinds)),
  reachability: commaList(word(reachabilities)),
  scope: commaList(word(scopes)),
  effective_scope: commaList(word(scopes)),
  sort: sortBy(['value', 'kind', 'created_at', 'id'], 'value'),
});
export type AssetQuery = z.output<typeof assetQuery>;

export const orgAssetQuery = assetQuery.extend({ pentest_id: idOf('pentest').optional() });
export type OrgAssetQuery = z.output<typeof orgAssetQuery>;

export const aliasSchema = z
  .object({ id: z.int(), asset_id: z.int(), value: z.string() })
  .meta({ id: 'Alias' });
export type Alias = z.output<typeof aliasSchema>;

export const aliasQuery = listQuery.extend({ q: searchText, sort: sortBy(['value', 'id'], 'value') });
export type AliasQuery = z.output<typeof aliasQuery>;

/** The query of a list of what is known about one asset. */
export const lookupQuery = listQuery.extend({ ...locatorFields, q: searchText });
export type LookupQuery = z.output<typeof lookupQuery>;

export const seenUrlSchema = z
  .object({
    value: z.string(),
    url: z.string().describe('The same as `value`'),
    pentest_id: z.int(),
    ...engagementFields,
    asset_id: z.int().describe('The asset that is this URL, or that the observation belongs to'),
    observation_id: z.int().nullable(),
    source: z.string().nullable(),
    last_seen: timestamp,
  })
  .meta({ id: 'SeenUrl' });
export type SeenUrl = z.output<typeof seenUrlSchema>;

export const relatedHostSchema = z
  .object({
    value: z.string(),
    kind: z.enum(['domain', 'ip']),
    relation: z.enum(['alias', 'host', 'observed', 'observed_on']),
    asset_id: z.int().nullable(),
  })
  .meta({ id: 'RelatedHost' });
export type RelatedHost = z.output<typeof relatedHostSchema>;

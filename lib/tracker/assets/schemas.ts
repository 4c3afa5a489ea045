import { z } from 'zod';
import { word } from '../../http/fields.ts';
import { timestamp } from '../operations/fields.ts';
import { commaList, listQuery, searchText, sortBy } from '../operations/lists.ts';
import { assetKinds } from './values.ts';

export const reachabilities = ['unknown', 'up', 'down', 'filtered'] as const;
export const scopes = ['undecided', 'in_scope', 'out_of_scope'] as const;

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

export const assetQuery = listQuery.extend({
  q: searchText,
  kind: commaList(word(assetKinds)),
  reachability: commaList(word(reachabilities)),
  scope: commaList(word(scopes)),
  effective_scope: commaList(word(scopes)),
  sort: sortBy(['value', 'kind', 'created_at', 'id'], 'value'),
});
export type AssetQuery = z.output<typeof assetQuery>;

import { z } from 'zod';
import { checkedChanges, seenField } from '../../formats/input/seen.ts';
import { operation } from '../operations/definition.ts';
import { pageOf } from '../operations/lists.ts';
import { addAlias, listAliases, removeAlias } from './aliases.ts';
import { deleteAssets, deleteByValue } from './deletion.ts';
import { listAssets, listOrgAssets } from './lists.ts';
import { listRelatedHosts } from './related.ts';
import {
  aliasQuery,
  aliasSchema,
  assetChanges,
  assetInput,
  assetQuery,
  assetSchema,
  createdAssetSchema,
  deletedAssetsSchema,
  deletionInput,
  listedAssetSchema,
  lookupQuery,
  orgAssetQuery,
  orgAssetSchema,
  relatedHostSchema,
  seenUrlSchema,
  valueInput,
} from './schemas.ts';
import { createAsset, getAsset, updateAsset } from './service.ts';
import { listEarlierUrls, listUrls } from './urls.ts';

export const assetOperations = [
  operation({
    route: 'GET /pentests/{pentest_id}/assets',
    summary: "List an engagement's assets",
    role: 'viewer',
    query: assetQuery,
    reply: pageOf(listedAssetSchema),
    handle: ({ sql, pentest, query }) => listAssets(sql, pentest.id, query),
  }),
  operation({
    route: 'POST /pentests/{pentest_id}/assets',
    summary: 'Create an asset',
    role: 'member',
    body: assetInput,
    reply: createdAssetSchema,
    status: 201,
    handle: ({ sql, caller, pentest, body }) => createAsset(sql, caller, pentest.id, body),
  }),
  operation({
    route: 'GET /assets',
    summary: "List the organization's assets",
    role: 'viewer',
    agents: true,
    query: orgAssetQuery,
    reply: pageOf(orgAssetSchema),
    handle: ({ sql, caller, query }) => listOrgAssets(sql, caller, query),
  }),
  operation({
    route: 'GET /assets/{asset_id}',
    summary: 'Get an asset',
    role: 'viewer',
    reply: assetSchema,
    handle: ({ sql, params }) => getAsset(sql, params.asset_id),
  }),
  operation({
    route: 'PATCH /assets/{asset_id}',
    summary: 'Change an asset',
    role: 'member',
    body: assetChanges.safeExtend(seenField),
    reply: assetSchema,
    handle: async ({ sql, caller, params, body }) =>
      updateAsset(
        sql,
        caller,
        params.asset_id,
        await checkedChanges(body, () => getAsset(sql, params.asset_id)),
      ),
  }),
  operation({
    route: 'DELETE /assets/{asset_id}',
    summary: 'Delete an asset',
    role: 'member',
    async handle({ sql, caller, pentest, params }) {
      await deleteAssets(sql, caller, pentest.id, [params.asset_id]);
    },
  }),
  operation({
    route: 'POST /pentests/{pentest_id}/assets/bulk-delete',
    summary: 'Delete several assets: all of them, or none',
    role: 'member',
    body: deletionInput,
    reply: deletedAssetsSchema,
    dropsFiles: true,
    handle: ({ sql, caller, pentest, body }) => deleteAssets(sql, caller, pentest.id, body.asset_ids),
  }),
  operation({
    route: 'DELETE /pentests/{pentest_id}/assets/by-value',
    summary: 'Delete an asset by its value',
    role: 'member',
    query: z.strictObject({ value: valueInput }),
    handle: ({ sql, caller, pentest, query }) => deleteByValue(sql, caller, pentest.id, query.value),
  }),
  operation({
    route: 'GET /assets/{asset_id}/aliases',
    summary: "List an asset's aliases",
    role: 'viewer',
    query: aliasQuery,
    reply: pageOf(aliasSchema),
    handle: ({ sql, params, query }) => listAliases(sql, params.asset_id, query),
  }),
  operation({
    route: 'POST /assets/{asset_id}/aliases',
    summary: 'Add an alias',
    role: 'member',
    body: z.strictObject({ value: valueInput }),
    reply: aliasSchema,
    status: 201,
    handle: ({ sql, params, body }) => addAlias(sql, params.asset_id, body.value),
  }),
  operation({
    route: 'DELETE /assets/{asset_id}/aliases/{alias_id}',
    summary: 'Detach an alias',
    role: 'member',
    handle: ({ sql, caller, params }) => removeAlias(sql, caller, params.asset_id, params.alias_id),
  }),
  operation({
    route: 'GET /pentests/{pentest_id}/assets/urls',
    summary: 'List the URLs under an asset',
    role: 'viewer',
    query: lookupQuery,
    reply: pageOf(seenUrlSchema),
    handle: ({ sql, pentest, query }) => listUrls(sql, pentest.id, query),
  }),
  operation({
    route: 'GET /pentests/{pentest_id}/assets/urls/from-previous',
    summary: 'List the URLs that earlier engagements saw under an asset',
    role: 'viewer',
    query: lookupQuery,
    reply: pageOf(seenUrlSchema),
    handle: ({ sql, caller, pentest, query }) => listEarlierUrls(sql, caller, pentest, query),
  }),
  operation({
    route: 'GET /pentests/{pentest_id}/assets/related',
    summary: 'List the addresses and host names related to an asset',
    role: 'viewer',
    query: lookupQuery,
    reply: pageOf(relatedHostSchema),
    handle: ({ sql, pentest, query }) => listRelatedHosts(sql, pentest.id, query),
  }),
];

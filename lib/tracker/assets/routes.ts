import { operation } from '../operations/definition.ts';
import { pageOf } from '../operations/lists.ts';
import { assetQuery, assetSchema } from './schemas.ts';
import { getAsset, listAssets } from './service.ts';

export const assetOperations = [
  operation({
    route: 'GET /pentests/{pentest_id}/assets',
    summary: "List an engagement's assets",
    role: 'viewer',
    query: assetQuery,
    reply: pageOf(assetSchema),
    handle: ({ sql, pentest, query }) => listAssets(sql, pentest.id, query),
  }),
  operation({
    route: 'GET /assets/{asset_id}',
    summary: 'Get an asset',
    role: 'viewer',
    reply: assetSchema,
    handle: ({ sql, params }) => getAsset(sql, params.asset_id),
  }),
];

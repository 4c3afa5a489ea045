import { z } from 'zod';
import { checkedChanges, seenField } from '../../formats/input/seen.ts';
import { MAX_JSON_BYTES } from '../../http/body.ts';
import { operation } from '../operations/definition.ts';
import { pageOf } from '../operations/lists.ts';
import { readDocument } from './document.ts';
import {
  bulkInput,
  bulkResult,
  endpointChanges,
  endpointInput,
  endpointQuery,
  endpointSchema,
  exportQuery,
  MAX_BULK_BYTES,
} from './schemas.ts';
import {
  createEndpoint,
  createEndpoints,
  deleteEndpoint,
  exportCurl,
  exportOpenApi,
  getEndpoint,
  getOwningAsset,
  importEndpoints,
  listEndpoints,
  updateEndpoint,
} from './service.ts';

export const apiEndpointOperations = [
  operation({
    route: 'GET /assets/{asset_id}/api-endpoints',
    summary: "List an asset's API endpoints",
    role: 'viewer',
    query: endpointQuery,
    reply: pageOf(endpointSchema),
    handle: ({ sql, params, query }) => listEndpoints(sql, params.asset_id, query),
  }),
  operation({
    route: 'POST /assets/{asset_id}/api-endpoints',
    summary: 'Add an API endpoint',
    role: 'member',
    body: endpointInput,
    reply: endpointSchema,
    status: 201,
    handle: ({ sql, params, body }) => createEndpoint(sql, params.asset_id, body),
  }),
  operation({
    route: 'POST /assets/{asset_id}/api-endpoints/bulk',
    summary: 'Add many API endpoints, or import them from OpenAPI, HAR or Postman',
    role: 'member',
    body: bulkInput,
    maxBodyBytes: MAX_BULK_BYTES,
    reply: bulkResult,
    status: 201,
    prepare: async ({ db, params, body }) =>
      body.items ?? readDocument(body.document, await getOwningAsset(db, params.asset_id), body.host),
    handle: ({ sql, params, prepared }) =>
      Array.isArray(prepared)
        ? createEndpoints(sql, params.asset_id, prepared)
        : importEndpoints(sql, params.asset_id, prepared),
  }),
  operation({
    route: 'GET /assets/{asset_id}/api-endpoints/openapi',
    summary: "Export an asset's API endpoints as OpenAPI 3.1",
    role: 'viewer',
    query: exportQuery,
    reply: z.record(z.string(), z.unknown()),
    handle: ({ sql, params, query }) => exportOpenApi(sql, params.asset_id, query.base_url),
  }),
  operation({
    route: 'GET /api-endpoints/{endpoint_id}',
    summary: 'Get an API endpoint',
    role: 'viewer',
    reply: endpointSchema,
    handle: ({ sql, params }) => getEndpoint(sql, params.endpoint_id),
  }),
  operation({
    route: 'PATCH /api-endpoints/{endpoint_id}',
    summary: 'Change an API endpoint',
    role: 'member',
    body: endpointChanges.safeExtend(seenField),
    // With `seen`, a long request_body comes twice.
    maxBodyBytes: 2 * MAX_JSON_BYTES,
    reply: endpointSchema,
    handle: async ({ sql, params, body }) =>
      updateEndpoint(
        sql,
        params.endpoint_id,
        await checkedChanges(body, () => getEndpoint(sql, params.endpoint_id)),
      ),
  }),
  operation({
    route: 'DELETE /api-endpoints/{endpoint_id}',
    summary: 'Delete an API endpoint',
    role: 'member',
    handle: ({ sql, params }) => deleteEndpoint(sql, params.endpoint_id),
  }),
  operation({
    route: 'GET /api-endpoints/{endpoint_id}/curl',
    summary: 'Export an API endpoint as a cURL command',
    role: 'viewer',
    query: exportQuery,
    reply: z.object({ command: z.string() }),
    handle: ({ sql, params, query }) => exportCurl(sql, params.endpoint_id, query.base_url),
  }),
];

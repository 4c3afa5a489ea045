import { z } from 'zod';
import { tool } from '../tool.ts';
import { view } from '../untrusted.ts';
import { content } from './content.ts';
import { assetId, id, number, optionalText, q, word } from './fields.ts';
import { pageOf, paging, toPage } from './paging.ts';

// Headers are left out: a recording's hold live cookies and tokens.
const endpoint = view({ id: number, tested: z.boolean() }, [
  'method',
  'base_path',
  'path',
  'summary',
  'parameters',
  'content_type',
  'request_body',
  'auth',
  'notes',
]);

const recorded = view({ format: word, created: number, skipped: number, ids: z.array(number) }, ['warnings']);

const details = {
  summary: optionalText,
  request_body: optionalText,
  content_type: optionalText,
  auth: optionalText.describe('A note such as bearer, never a credential'),
  tested: z.boolean().optional(),
  notes: optionalText,
};

export const endpointTools = [
  tool({
    name: 'list_endpoints',
    description: "List an asset's API endpoints. tested: false gives those still to test.",
    routes: ['GET /assets/{asset_id}/api-endpoints'],
    input: { asset_id: assetId, tested: z.boolean().optional(), q, ...paging },
    output: pageOf(endpoint.schema),
    async run(input, api, refs) {
      const { asset_id, ...query } = await refs.withAsset(input);
      return toPage(await api.call('GET /assets/{asset_id}/api-endpoints', { asset_id, query }), endpoint.of);
    },
  }),
  tool({
    name: 'record_endpoints',
    description:
      'Add API endpoints to an asset, from either items or a document. Stored ones are never changed.',
    routes: ['POST /assets/{asset_id}/api-endpoints/bulk'],
    writes: { destructive: false, idempotent: true },
    documentField: 'document',
    input: {
      asset_id: assetId,
      items: z.array(z.strictObject({ method: optionalText, path: z.string(), ...details })).optional(),
      document: content
        .optional()
        .describe('The text of an OpenAPI document, HAR file or Postman collection'),
      host: optionalText.describe("Keeps only a document's requests to this host"),
    },
    output: recorded.schema.shape,
    async run(input, api, refs) {
      const { asset_id, ...body } = await refs.withAsset(input);
      const reply = await api.call('POST /assets/{asset_id}/api-endpoints/bulk', { asset_id, body });
      return recorded.of({ ...reply, ids: reply.items.map((item) => item.id) });
    },
  }),
  tool({
    name: 'update_endpoint',
    description: 'Mark an API endpoint tested, or replace its notes or other details.',
    routes: ['PATCH /api-endpoints/{endpoint_id}'],
    writes: { destructive: true, idempotent: true },
    input: { endpoint_id: id, ...details },
    output: endpoint.schema.shape,
    run: async ({ endpoint_id, ...body }, api) =>
      endpoint.of(await api.call('PATCH /api-endpoints/{endpoint_id}', { endpoint_id, body })),
  }),
];

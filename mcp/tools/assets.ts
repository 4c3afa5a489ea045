import { z } from 'zod';
import { reachabilities, scopes } from '../../lib/tracker/vocabularies.ts';
import { CallError, tool } from '../tool.ts';
import { view } from '../untrusted.ts';
import { assetId, assetKind, number, optionalText, q, word } from './fields.ts';
import { pageOf, paging, toPage } from './paging.ts';

export const asset = view(
  {
    id: number,
    kind: word,
    reachability: word,
    scope: word,
    effective_scope: word,
    kept_out: z.boolean().optional(),
  },
  ['value', 'notes'],
);
const relatedHost = view({ kind: word, relation: word, asset_id: number.nullable() }, ['value']);
const url = view({ pentest_id: number, last_seen: word }, ['value']);
const port = view({ id: number, port: number, protocol: word, state: word }, [
  'host',
  'service',
  'product',
  'version',
  'extra_info',
  'scripts',
]);

const reachability = z.enum(reachabilities).optional();

export const assetTools = [
  tool({
    name: 'list_assets',
    description: 'List domains, addresses, URLs, APIs and mobile apps. Test only what check_scope allows.',
    routes: ['GET /pentests/{pentest_id}/assets'],
    input: {
      q,
      value: optionalText.describe('An exact value or alias'),
      kind: assetKind.optional(),
      effective_scope: z.enum(scopes).optional(),
      reachability,
      ...paging,
    },
    output: pageOf(asset.schema),
    run: async (query, api) =>
      toPage(await api.call('GET /pentests/{pentest_id}/assets', { query }), asset.of),
  }),
  tool({
    name: 'get_asset',
    description:
      'One asset with its aliases, related hosts and known URLs. earlier_urls are from earlier engagements.',
    routes: [
      'GET /assets/{asset_id}',
      'GET /pentests/{pentest_id}/assets/related',
      'GET /pentests/{pentest_id}/assets/urls',
      'GET /pentests/{pentest_id}/assets/urls/from-previous',
    ],
    input: { asset_id: assetId, ...paging },
    output: {
      asset: asset.schema,
      related: z.object(pageOf(relatedHost.schema)),
      urls: z.object(pageOf(url.schema)),
      earlier_urls: z.object(pageOf(url.schema)),
    },
    async run(input, api, refs) {
      const query = await refs.withAsset(input);
      const found = await api.call('GET /assets/{asset_id}', { asset_id: query.asset_id });
      const [related, urls, earlier] = await Promise.all([
        api.call('GET /pentests/{pentest_id}/assets/related', { query }),
        api.call('GET /pentests/{pentest_id}/assets/urls', { query }),
        api.call('GET /pentests/{pentest_id}/assets/urls/from-previous', { query }),
      ]);
      return {
        asset: asset.of(found),
        related: toPage(related, relatedHost.of),
        urls: toPage(urls, url.of),
        earlier_urls: toPage(earlier, url.of),
      };
    },
  }),
  tool({
    name: 'record_asset',
    description:
      'Create an asset from kind and value, or replace the reachability or notes of asset_id. It never marks scope.',
    routes: ['POST /pentests/{pentest_id}/assets', 'PATCH /assets/{asset_id}'],
    writes: { destructive: true, idempotent: true },
    input: {
      kind: assetKind.optional(),
      value: optionalText,
      asset_id: assetId.optional(),
      reachability,
      notes: optionalText,
    },
    output: asset.schema.shape,
    async run(input, api, refs) {
      const { asset_id, kind, value, ...body } = await refs.withAsset(input);
      // A new value for a marked asset would carry its marking to another target.
      if (asset_id && !kind && value === undefined)
        return asset.of(await api.call('PATCH /assets/{asset_id}', { asset_id, body }));
      if (asset_id || !kind || value === undefined)
        throw new CallError('Give either kind and value, to create an asset, or asset_id, to change one.');
      return asset.of(
        await api.call('POST /pentests/{pentest_id}/assets', { body: { ...body, kind, value } }),
      );
    },
  }),
  tool({
    name: 'list_ports',
    description: "List the ports and services that scans found, in the engagement or on one asset's host.",
    routes: ['GET /pentests/{pentest_id}/ports', 'GET /pentests/{pentest_id}/assets/ports'],
    input: {
      asset_id: assetId.optional(),
      q,
      host: optionalText,
      port: z.union([z.int().min(0).max(65535), z.string().describe('22,80-443')]).optional(),
      service: optionalText,
      state: optionalText.describe('Such as open, closed or filtered'),
      ...paging,
    },
    output: pageOf(port.schema),
    async run({ port: portNumber, ...filters }, api, refs) {
      const query = { ...(await refs.withAsset(filters)), port: portNumber?.toString() };
      const ports = query.asset_id
        ? api.call('GET /pentests/{pentest_id}/assets/ports', { query })
        : api.call('GET /pentests/{pentest_id}/ports', { query });
      return toPage(await ports, port.of);
    },
  }),
];

import { z } from 'zod';
import { observationKinds } from '../../lib/tracker/vocabularies.ts';
import { tool } from '../tool.ts';
import { view } from '../untrusted.ts';
import { assetId, number, optionalText, q, word } from './fields.ts';
import { pageOf, paging, toPage } from './paging.ts';

const observation = view({ id: number, asset_id: number, kind: word, last_seen: word }, [
  'value',
  'source',
  'notes',
  'data',
]);

const kind = z.enum(observationKinds).optional();

export const observationTools = [
  tool({
    name: 'list_observations',
    description:
      'List what was learned about assets: subdomains, URLs, technologies, DNS records, notes and more.',
    routes: ['GET /pentests/{pentest_id}/observations'],
    input: { asset_id: assetId.optional(), kind, q, ...paging },
    output: pageOf(observation.schema),
    run: async (input, api, refs) =>
      toPage(
        await api.call('GET /pentests/{pentest_id}/observations', { query: await refs.withAsset(input) }),
        observation.of,
      ),
  }),
  tool({
    name: 'record_observations',
    description:
      'Record what you learned about an asset, all or none. A known observation is added to, not repeated.',
    routes: ['POST /pentests/{pentest_id}/observations/bulk'],
    writes: { destructive: false, idempotent: true },
    input: {
      asset_id: assetId,
      items: z
        .array(z.strictObject({ kind, value: z.string(), source: optionalText, notes: optionalText }))
        .min(1),
    },
    output: { created: number, updated: number, ids: z.array(number) },
    async run(input, api, refs) {
      const { created, updated, items } = await api.call('POST /pentests/{pentest_id}/observations/bulk', {
        body: await refs.withAsset(input),
      });
      return { created, updated, ids: items.map((item) => item.id) };
    },
  }),
];

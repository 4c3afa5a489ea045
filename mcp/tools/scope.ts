import { z } from 'zod';
import { tool } from '../tool.ts';
import { view } from '../untrusted.ts';
import { asset } from './assets.ts';
import { addressCount, assetKind, number, word } from './fields.ts';
import { pageOf, paging, toPage } from './paging.ts';

const MARK = 'POST /pentests/{pentest_id}/assets/scope/bulk';

const range = view({ id: number, cidr: word, size: addressCount, scope: word }, ['label', 'notes']);

const marking = {
  values: z.array(z.string()).min(1).describe('Names, *.wildcards, addresses, ranges or URLs'),
  kind: assetKind.optional().describe('Inferred when absent'),
};

const marked = z.object({ created: number, updated: number });

export const scopeTools = [
  tool({
    name: 'get_scope',
    description:
      'List the IP ranges, and the assets that are marked in or out of scope. An exclusion always wins. To learn whether one asset may be tested, read its effective_scope with list_assets.',
    routes: ['GET /pentests/{pentest_id}/ip-ranges', 'GET /pentests/{pentest_id}/assets'],
    input: paging,
    output: { ranges: z.object(pageOf(range.schema)), assets: z.object(pageOf(asset.schema)) },
    async run(query, api) {
      const [ranges, assets] = await Promise.all([
        api.call('GET /pentests/{pentest_id}/ip-ranges', { query }),
        api.call('GET /pentests/{pentest_id}/assets', {
          query: { ...query, scope: 'in_scope,out_of_scope' },
        }),
      ]);
      return { ranges: toPage(ranges, range.of), assets: toPage(assets, asset.of) };
    },
  }),
  tool({
    name: 'narrow_scope',
    description: 'Mark values out of scope, which also stops scans of them. It can never add to the scope.',
    routes: [MARK],
    writes: { destructive: true, idempotent: true },
    input: marking,
    output: marked.shape,
    // Not `undecided`, which would lift an exclusion.
    run: async (input, api) =>
      marked.parse(await api.call(MARK, { body: { ...input, scope: 'out_of_scope' } })),
  }),
  tool({
    name: 'widen_scope',
    description:
      'Mark values in scope, or clear their marking with undecided. Either lifts an exclusion of the same value. Use it only when the user asks for this change. A key for one engagement needs can_change_scope.',
    routes: [MARK],
    writes: { destructive: true, idempotent: true },
    input: { ...marking, scope: z.enum(['in_scope', 'undecided']).default('in_scope') },
    output: marked.shape,
    run: async (body, api) => marked.parse(await api.call(MARK, { body })),
  }),
];

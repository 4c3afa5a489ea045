import { z } from 'zod';
import { tool } from '../tool.ts';
import { view } from '../untrusted.ts';
import { number, optionalText, word } from './fields.ts';
import { DEFAULT_PAGE_SIZE, pageOf, paging, toPage } from './paging.ts';

const MAX_NODES = 100;

const hit = view({ type: word, id: number, pentest_id: number, asset_id: number.nullable() }, [
  'title',
  'snippet',
]);
const node = view({ id: word, pentest_id: number }, ['kind', 'label']);
const edge = view({ from: word, to: word }, ['kind', 'note']);
const graph = z.object({ nodes: z.array(node.schema), edges: z.array(edge.schema) });

export const searchTools = [
  tool({
    name: 'search',
    description: 'Find any part of a name, address, title or text in all records. Exact matches come first.',
    routes: ['GET /search'],
    engagement: 'optional',
    input: {
      q: z.string(),
      type: z
        .enum(['pentest', 'finding', 'asset', 'alias', 'ip_range', 'observation', 'api_endpoint', 'port'])
        .optional(),
      ...paging,
    },
    output: pageOf(hit.schema),
    run: async (query, api) => toPage(await api.call('GET /search', { query }), hit.of),
  }),
  tool({
    name: 'explore_graph',
    description: 'Show what a node is linked to or, with to, the paths between two nodes.',
    routes: ['GET /graph/neighbors', 'GET /graph/paths'],
    engagement: 'optional',
    input: {
      node: z
        .string()
        .describe(
          "A finding's ref, an asset's value, or type:id. Types: asset, observation, port, finding, ip_range, api_endpoint",
        ),
      to: optionalText,
      depth: z.int().min(1).optional().describe('1 by default, or 6 for paths'),
      kind: optionalText.describe('Only these edges, such as affects,has_port'),
      limit: z.int().min(1).max(MAX_NODES).default(DEFAULT_PAGE_SIZE),
    },
    output: { neighbors: graph.optional(), paths: z.array(graph).optional(), has_more: z.boolean() },
    async run({ node: start, to: end, depth, ...rest }, api, refs) {
      const from = await refs.node(start);
      if (end === undefined) {
        const { nodes, edges, truncated } = await api.call('GET /graph/neighbors', {
          query: { node: from, depth, ...rest },
        });
        return { neighbors: { nodes: nodes.map(node.of), edges: edges.map(edge.of) }, has_more: truncated };
      }
      const to = await refs.node(end);
      const found = await api.call('GET /graph/paths', { query: { from, to, max_depth: depth, ...rest } });
      const paths = found.paths.map(({ nodes, edges }) => ({
        nodes: nodes.map(node.of),
        edges: edges.map(edge.of),
      }));
      return { paths, has_more: found.truncated };
    },
  }),
];

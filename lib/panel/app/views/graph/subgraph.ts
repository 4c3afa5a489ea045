import type { Edge, GraphNode, Paths } from '../../../../tracker/graph/schemas.ts';
import { api } from '../../data/client.ts';

export const MAX_DRAWN = 150;

export interface Subgraph {
  nodes: GraphNode[];
  edges: Edge[];
  truncated: boolean;
  paths?: Paths['paths'];
}

export function edgeKey({ id, from, to, kind }: Edge): string {
  return `${id} ${from} ${to} ${kind}`;
}

function merged(parts: Pick<Subgraph, 'nodes' | 'edges'>[]): Pick<Subgraph, 'nodes' | 'edges'> {
  return {
    nodes: [...new Map(parts.flatMap(({ nodes }) => nodes).map((node) => [node.id, node])).values()],
    edges: [...new Map(parts.flatMap(({ edges }) => edges).map((edge) => [edgeKey(edge), edge])).values()],
  };
}

interface SubgraphQuery {
  node: string;
  depth: number;
  /** Asks for the paths to this node, in place of the neighbours. */
  to: string | undefined;
  expanded: string[];
}

export async function loadSubgraph({ node, depth, to, expanded }: SubgraphQuery): Promise<Subgraph> {
  const around = (centre: string, steps: number): Promise<Subgraph> =>
    api.call('GET /graph/neighbors', { query: { node: centre, depth: steps, limit: MAX_DRAWN } });
  const [found, parts] = await Promise.all([
    to ? api.call('GET /graph/paths', { query: { from: node, to } }) : undefined,
    Promise.all([
      ...(to ? [around(node, 0), around(to, 0)] : [around(node, depth)]),
      ...expanded.map((id) => around(id, 1)),
    ]),
  ]);
  return {
    ...merged([...parts, ...(found?.paths ?? [])]),
    truncated: [found, ...parts].some((part) => part?.truncated),
    paths: found?.paths,
  };
}

import { ApiError } from '../../../../client/http.ts';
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

function unlessDeleted(error: unknown): undefined {
  if (!(error instanceof ApiError && error.status === 404)) throw error;
}

/** `deleted` has those of the query's nodes that no longer exist. The rest is drawn without them. */
export async function loadSubgraph({
  node,
  depth,
  to,
  expanded,
}: SubgraphQuery): Promise<Subgraph & { deleted: string[] }> {
  const found = to
    ? await api.call('GET /graph/paths', { query: { from: node, to } }).catch(unlessDeleted)
    : undefined;
  const centres: [id: string, steps: number][] = [[node, found ? 0 : depth]];
  if (to) centres.push([to, found ? 0 : depth]);
  for (const id of expanded) centres.push([id, 1]);
  const answers = await Promise.all(
    centres.map(([id, steps]) =>
      api
        .call('GET /graph/neighbors', { query: { node: id, depth: steps, limit: MAX_DRAWN } })
        .catch(unlessDeleted),
    ),
  );
  const parts = answers.filter((part) => part !== undefined);
  return {
    ...merged([...parts, ...(found?.paths ?? [])]),
    truncated: [found, ...parts].some((part) => part?.truncated),
    paths: found?.paths,
    deleted: centres.filter((_, at) => !answers[at]).map(([id]) => id),
  };
}

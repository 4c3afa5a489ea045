import type { ReplyOf } from '../lib/client/tracker.ts';

type Neighbors = ReplyOf<'GET /graph/neighbors'>;
type Paths = ReplyOf<'GET /graph/paths'>;

/** Traverses the reply again, because a node that is reached only through another engagement would reveal that one. */
export function neighborsWithin(pentestId: number, { nodes, edges, truncated }: Neighbors): Neighbors {
  const own = new Map(nodes.filter((node) => node.pentest_id === pentestId).map((node) => [node.id, node]));
  const deepest = Math.max(...nodes.map(({ depth }) => depth));
  const reached = new Map([...own].filter(([, { depth }]) => depth === 0));
  for (const [id, { depth }] of reached) {
    if (depth === deepest) break;
    for (const { from, to } of edges) {
      const next = own.get(from === id ? to : to === id ? from : '');
      if (next && !reached.has(next.id)) reached.set(next.id, { ...next, depth: depth + 1 });
    }
  }
  return {
    nodes: [...reached.values()],
    edges: edges.filter(({ from, to }) => reached.has(from) && reached.has(to)),
    truncated,
  };
}

export function pathsWithin(pentestId: number, { paths, truncated }: Paths): Paths {
  return {
    paths: paths.filter(({ nodes }) => nodes.every((node) => node.pentest_id === pentestId)),
    truncated,
  };
}

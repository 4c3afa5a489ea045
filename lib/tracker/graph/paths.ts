import { describeNodes } from './nodes.ts';
import { type Edge, MAX_NODES, type Paths, type PathsQuery } from './schemas.ts';
import { type GraphView, Walk } from './walk.ts';

/** Limits the search, because the number of paths in a dense graph grows exponentially. */
const MAX_SEARCH_STEPS = 200_000;

interface Hop {
  edge: Edge;
  node: string;
}

type Hops = Map<string, Hop[]>;

/** Walks from both ends, the smaller frontier first. Together they cover every path up to `max_depth`. */
async function walkBetween(view: GraphView, { from, to, max_depth }: PathsQuery): Promise<Walk[]> {
  const walks: [Walk, Walk] = [new Walk(view, from, MAX_NODES), new Walk(view, to, MAX_NODES)];
  for (let level = 0; level < max_depth; level++) {
    const [next] = walks.sort((a, b) => a.frontier.length - b.frontier.length || a.depth - b.depth);
    if (next.frontier.length === 0) break;
    await next.step();
    // A path never continues through its own start or end.
    next.frontier = next.frontier.filter((node) => node !== from && node !== to);
    if (next.frontier.length === 0 && !next.truncated) return [next];
  }
  return walks;
}

function hopsOf(walks: Walk[]): Hops {
  const hops: Hops = new Map();
  const add = (start: string, hop: Hop): void => {
    if (!hops.has(start)) hops.set(start, []);
    hops.get(start)?.push(hop);
  };
  for (const edge of new Map(walks.flatMap((walk) => [...walk.edges])).values()) {
    add(edge.from, { edge, node: edge.to });
    add(edge.to, { edge, node: edge.from });
  }
  return hops;
}

function distancesTo(goal: string, hops: Hops): Map<string, number> {
  const distances = new Map([[goal, 0]]);
  for (const [reached, distance] of distances) {
    for (const { node } of hops.get(reached) ?? [])
      if (!distances.has(node)) distances.set(node, distance + 1);
  }
  return distances;
}

/** The paths that visit no node twice, shortest first. */
function search(
  hops: Hops,
  { from, to, max_depth, limit }: PathsQuery,
): { found: Hop[][]; truncated: boolean } {
  const distances = distancesTo(to, hops);
  const found: Hop[][] = [];
  let steps = 0;
  const spent = (): boolean => found.length > limit || steps > MAX_SEARCH_STEPS;

  function extend(path: Hop[], at: string, left: number): void {
    if (at === to) {
      if (left === 0) found.push(path);
      return;
    }
    for (const hop of hops.get(at) ?? []) {
      if (spent()) return;
      steps++;
      const isNear = (distances.get(hop.node) ?? left) < left;
      if (isNear && hop.node !== from && !path.some(({ node }) => node === hop.node))
        extend([...path, hop], hop.node, left - 1);
    }
  }
  for (let length = 0; length <= max_depth; length++) extend([], from, length);
  return { found: found.slice(0, limit), truncated: spent() };
}

export async function findPaths(view: GraphView, query: PathsQuery): Promise<Paths> {
  const walks = query.from === query.to ? [] : await walkBetween(view, query);
  const { found, truncated } = search(hopsOf(walks), query);
  const nodesOf = (path: Hop[]): string[] => [query.from, ...path.map(({ node }) => node)];
  const described = await describeNodes(view.sql, new Set(found.flatMap(nodesOf)));
  return {
    paths: found
      .map((path) => ({
        length: path.length,
        nodes: nodesOf(path).flatMap((node) => described.get(node) ?? []),
        edges: path.map(({ edge }) => edge),
      }))
      .filter(({ length, nodes }) => nodes.length > length),
    truncated: truncated || walks.some((walk) => walk.truncated),
  };
}

import { describeNodes } from './nodes.ts';
import type { Neighbors, NeighborsQuery } from './schemas.ts';
import { type View, Walk } from './walk.ts';

export async function findNeighbors(view: View, { node, depth, limit }: NeighborsQuery): Promise<Neighbors> {
  const walk = new Walk(view, node, limit);
  while (walk.depth < depth && walk.frontier.length > 0 && !walk.truncated) await walk.step();

  const described = await describeNodes(view.sql, walk.depths.keys());
  return {
    nodes: [...walk.depths].flatMap(([id, distance]) => {
      const reached = described.get(id);
      return reached ? [{ ...reached, depth: distance }] : [];
    }),
    edges: [...walk.edges.values()].filter(({ from, to }) => described.has(from) && described.has(to)),
    truncated: walk.truncated,
  };
}

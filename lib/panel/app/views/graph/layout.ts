import {
  forceCollide,
  forceLink,
  forceManyBody,
  forceSimulation,
  forceX,
  forceY,
  type SimulationNodeDatum,
} from 'd3-force';
import type { Subgraph } from './subgraph.ts';

export interface Point {
  x: number;
  y: number;
}

/** Labels are wide and flat, so a round layout is stretched to give them room. */
const STRETCH = 1.8;

/** Nodes that were drawn before start where they were. */
export function layOut({ nodes, edges }: Subgraph, previous: Map<string, Point>): Map<string, Point> {
  const bodies = nodes.map(({ id }): SimulationNodeDatum & { id: string } => {
    const was = previous.get(id);
    return was ? { id, x: was.x / STRETCH, y: was.y } : { id };
  });
  const ids = new Set(nodes.map(({ id }) => id));
  const links = edges
    .filter(({ from, to }) => ids.has(from) && ids.has(to))
    .map(({ from, to }) => ({ source: from, target: to }));
  forceSimulation(bodies)
    .force(
      'link',
      forceLink<(typeof bodies)[number], (typeof links)[number]>(links)
        .id(({ id }) => id)
        .distance(90),
    )
    .force('charge', forceManyBody().strength(-220))
    .force('collide', forceCollide(36))
    .force('x', forceX())
    .force('y', forceY())
    .stop()
    .tick(200);
  return new Map(bodies.map(({ id, x = 0, y = 0 }) => [id, { x: x * STRETCH, y }]));
}

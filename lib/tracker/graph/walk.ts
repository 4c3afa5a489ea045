import { hiddenFromPlanner, plannerFence } from '../../db/planner.ts';
import type { Fragment, Sql } from '../../platform/db.ts';
import type { Caller } from '../operations/caller.ts';
import { edgeColumns, visibleEdge } from './edges.ts';
import { impliedLinks } from './implied.ts';
import { describeNodes, idsByType, type NodeType, tableOf } from './nodes.ts';
import type { Edge, Neighbors, NeighborsQuery } from './schemas.ts';

const MAX_LINKS_PER_LEVEL = 5000;

/** The part of the graph that a request may walk. */
export interface GraphView {
  sql: Sql;
  caller: Caller;
  /** The kinds of edge to follow; all, when undefined. */
  kinds: string[] | undefined;
}

function storedAt({ sql, caller, kinds }: GraphView, type: NodeType, ids: number[]): Fragment {
  const at = (end: string): Fragment =>
    sql`${sql(`${end}_type`)} = ${type} and ${sql(`${end}_id`)} = any(${ids}::bigint[])`;
  return sql`(
    select ${edgeColumns(sql)} from tracker_edges
    where (${at('from')} or ${at('to')}) and ${visibleEdge(sql, caller)}
      ${kinds ? sql`and kind = any(${kinds}::text[])` : sql``}
    order by id)`;
}

function impliedAt({ sql, kinds }: GraphView, frontier: Map<NodeType, number[]>): Fragment[] {
  return impliedLinks(sql)
    .filter(({ kind }) => kinds?.includes(kind) ?? true)
    .flatMap(({ kind, from, to, forward, backward }) => {
      const follow = (type: NodeType, others: Fragment, fromId: Fragment, toId: Fragment): Fragment[] => {
        const ids = frontier.get(type);
        if (!ids) return [];
        // The subquery hides the number of ids, so that a wide level is planned like a narrow one.
        return [
          sql`
          select null, ${`${from}:`}::text || ${fromId}, ${`${to}:`}::text || ${toId}, ${kind}::text, null, true
          from unnest(${hiddenFromPlanner(sql, sql`${ids}::bigint[]`)}) wanted (id),
            lateral (select * from ${sql(tableOf(type))} where id = wanted.id ${plannerFence(sql)}) n,
            lateral (${others} limit ${MAX_LINKS_PER_LEVEL + 1}) other`,
        ];
      };
      return [
        ...follow(from, forward, sql`n.id`, sql`other.id`),
        ...follow(to, backward, sql`other.id`, sql`n.id`),
      ];
    });
}

function edgesAt(view: GraphView, nodes: string[]): Promise<Edge[]> {
  const { sql } = view;
  const frontier = idsByType(nodes);
  const stored = [...frontier].map(([type, ids]) => storedAt(view, type, ids));
  return sql<Edge[]>`
    ${sql`union all`.join([...stored, ...impliedAt(view, frontier)])} limit ${MAX_LINKS_PER_LEVEL + 1}`;
}

function keyOf({ id, from, to, kind }: Edge): string {
  return id === null ? `${from} ${to} ${kind}` : String(id);
}

/** A breadth-first walk that follows edges both ways, with one query for each level. */
export class Walk {
  /** Every node reached, nearest first, with its distance from the start. */
  readonly depths: Map<string, number>;
  readonly edges = new Map<string, Edge>();
  frontier: string[];
  depth = 0;
  /** Whether a bound left something out. */
  truncated = false;
  readonly #view: GraphView;
  readonly #maxNodes: number;

  constructor(view: GraphView, start: string, maxNodes: number) {
    this.#view = view;
    this.#maxNodes = maxNodes;
    this.depths = new Map([[start, 0]]);
    this.frontier = [start];
  }

  async step(): Promise<void> {
    const edges = await edgesAt(this.#view, this.frontier);
    if (edges.length > MAX_LINKS_PER_LEVEL) this.truncated = true;
    this.depth++;
    this.frontier = [];
    for (const edge of edges) {
      this.edges.set(keyOf(edge), edge);
      this.#reach(edge.from);
      this.#reach(edge.to);
    }
  }

  #reach(node: string): void {
    if (this.depths.has(node)) return;
    if (this.depths.size < this.#maxNodes) {
      this.depths.set(node, this.depth);
      this.frontier.push(node);
    } else this.truncated = true;
  }
}

export async function findNeighbors(
  view: GraphView,
  { node, depth, limit }: NeighborsQuery,
): Promise<Neighbors> {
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

import { inTimedBatches, rowsWithIds } from '../../db/long-reads.ts';
import { hiddenFromPlanner, readByIndexes } from '../../db/planner.ts';
import type { Fragment, Sql } from '../../platform/db.ts';
import { placeIdsOf } from '../findings/place-batches.ts';
import type { Caller } from '../operations/caller.ts';
import { edgeColumns, visibleEdge } from './edges.ts';
import { impliedLinks, partsOfFindings } from './implied.ts';
import { describeNodes, idsByType, type NodeType, tableOf } from './nodes.ts';
import type { Edge, Neighbors, NeighborsQuery } from './schemas.ts';

const MAX_LINKS_PER_LEVEL = 5000;
const NODES_AT_ONCE = 400;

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
  return sql`
    select ${edgeColumns(sql)} from tracker_edges
    where (${at('from')} or ${at('to')}) and ${visibleEdge(sql, caller)}
      ${kinds ? sql`and kind = any(${kinds}::text[])` : sql``}
    order by id`;
}

/** One way to leave the frontier: a query for the edges at some of these ids. */
interface Lead {
  ids: number[];
  edgesAt(ids: number[]): Fragment;
}

function impliedLeads(
  { sql, kinds }: GraphView,
  frontier: Map<NodeType, number[]>,
  placeIds: number[],
): Lead[] {
  // The subquery hides the number of ids, so that a wide level is planned like a narrow one.
  const rowsOf = (type: NodeType, ids: number[]): Fragment =>
    rowsWithIds(sql, tableOf(type), 'n', hiddenFromPlanner(sql, sql`${ids}::bigint[]`));
  return impliedLinks(sql)
    .filter(({ kind }) => kinds?.includes(kind) ?? true)
    .flatMap(({ kind, from, to, forward, backward }): Lead[] => {
      const follow = (rows: Fragment, others: Fragment, fromId: Fragment, toId: Fragment): Fragment => sql`
        select null as id, ${`${from}:`}::text || ${fromId} as "from", ${`${to}:`}::text || ${toId} as "to",
          ${kind}::text as kind, null as note, true as implied
        from ${rows}, lateral (${others} limit ${MAX_LINKS_PER_LEVEL + 1}) other`;
      const onward = (rows: Fragment): Fragment => follow(rows, forward, sql`n.id`, sql`other.id`);
      const starts = frontier.get(from) ?? [];
      const forwards: Lead[] =
        from === 'finding'
          ? [
              { ids: starts, edgesAt: (ids) => onward(partsOfFindings(sql, ids, [])) },
              { ids: placeIds, edgesAt: (ids) => onward(partsOfFindings(sql, [], ids)) },
            ]
          : [{ ids: starts, edgesAt: (ids) => onward(rowsOf(from, ids)) }];
      const back = (ids: number[]): Fragment => follow(rowsOf(to, ids), backward, sql`other.id`, sql`n.id`);
      return [...forwards, { ids: frontier.get(to) ?? [], edgesAt: back }];
    });
}

/** There is one edge more than a level may have if some were left out. */
async function edgesAt(view: GraphView, nodes: string[]): Promise<Edge[]> {
  const { sql } = view;
  const frontier = idsByType(nodes);
  const stored = [...frontier].map(
    ([type, ids]): Lead => ({ ids, edgesAt: (some) => storedAt(view, type, some) }),
  );
  const placeIds = await placeIdsOf(sql, frontier.get('finding') ?? []);
  const edges = new Map<string, Edge>();
  const hasRoom = (): boolean => edges.size <= MAX_LINKS_PER_LEVEL;
  for (const lead of [...stored, ...impliedLeads(view, frontier, placeIds)]) {
    if (!hasRoom()) break;
    await inTimedBatches(sql, lead.ids, NODES_AT_ONCE, async (ids) => {
      const query = sql<Edge[]>`${lead.edgesAt(ids)} limit ${MAX_LINKS_PER_LEVEL + 1}`;
      for (const edge of await readByIndexes(sql, query)) if (hasRoom()) edges.set(keyOf(edge), edge);
      return hasRoom();
    });
  }
  return [...edges.values()];
}

function keyOf({ id, from, to, kind }: Edge): string {
  return id === null ? `${from} ${to} ${kind}` : String(id);
}

/** A breadth-first walk that follows edges both ways. */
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

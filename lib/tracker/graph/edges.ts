import { quote, Refusal } from '../../core/refusal.ts';
import type { Fragment, Sql } from '../../platform/db.ts';
import type { Caller } from '../operations/caller.ts';
import { actingWithin, requireRole } from '../operations/engagement-role.ts';
import type { Pentest } from '../operations/pentest.ts';
import { requireChangeable } from '../operations/pentest.ts';
import { found } from '../operations/resources.ts';
import { visiblePentests } from '../operations/visibility.ts';
import { splitNode, tableOf } from './nodes.ts';
import type { Edge, EdgeInput } from './schemas.ts';

export function edgeColumns(sql: Sql): Fragment {
  return sql`
    id, from_type || ':' || from_id as "from", to_type || ':' || to_id as "to", kind, note, false as implied`;
}

/** An edge of a deleted finding is hidden but kept, in case the finding is restored. */
export function liveEdge(sql: Sql): Fragment {
  const isLive = (end: string): Fragment => sql`(${sql(`${end}_type`)} <> 'finding'
    or (select deleted_at is null from tracker_findings f where f.id = ${sql(`${end}_id`)}))`;
  return sql`${isLive('from')} and ${isLive('to')}`;
}

/** An edge exists for a caller only if both its ends do. */
export function visibleEdge(sql: Sql, caller: Caller): Fragment {
  return sql`pentest_id in ${visiblePentests(sql, caller)} and to_pentest_id in ${visiblePentests(sql, caller)}
    and ${liveEdge(sql)}`;
}

function endValues(sql: Sql, node: string): Fragment {
  const [type, id] = splitNode(node);
  return sql`(select pentest_id from ${sql(tableOf(type))} where id = ${id}), ${type}, ${id}`;
}

export async function createEdge(sql: Sql, { from, to, kind, note = null }: EdgeInput): Promise<Edge> {
  if (from === to) throw new Refusal('invalid', 'An edge must join two different nodes');
  const [edge] = await sql<Edge[]>`
    insert into tracker_edges (pentest_id, from_type, from_id, to_pentest_id, to_type, to_id, kind, note)
    values (${endValues(sql, from)}, ${endValues(sql, to)}, ${kind}, ${note})
    on conflict do nothing returning ${edgeColumns(sql)}`;
  if (!edge) throw new Refusal('conflict', `An edge ${quote(kind)} between these two nodes already exists`);
  return edge;
}

/** The access check knows only the engagement of the `from` end. */
export async function deleteEdge(sql: Sql, member: Caller, id: number): Promise<void> {
  const rows = await sql<Pick<Pentest, 'id' | 'code' | 'status'>[]>`
    with gone as (delete from tracker_edges where id = ${id} and ${visibleEdge(sql, member)} returning to_pentest_id)
    select id, code, status from tracker_pentests join gone on id = to_pentest_id`;
  const otherEnd = found(rows, 'edge', id);
  requireRole(await actingWithin(sql, member, [otherEnd.id]), 'member');
  requireChangeable(otherEnd, member);
}

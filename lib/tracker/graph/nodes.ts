import type { Fragment, Sql } from '../../platform/db.ts';
import { type EngagementResource, engagementResources, type Reference } from '../operations/resources.ts';
import type { GraphNode } from './schemas.ts';

const resourceByType = {
  asset: 'asset',
  observation: 'observation',
  port: 'port',
  finding: 'finding',
  ip_range: 'range',
  api_endpoint: 'endpoint',
} as const satisfies Record<string, EngagementResource>;

export type NodeType = keyof typeof resourceByType;
export const nodeTypes = Object.keys(resourceByType) as NodeType[];

const MAX_LABEL_LENGTH = 300;

/** A node is written `<type>:<id>`. */
export function splitNode(node: string): [type: NodeType, id: number] {
  const [type, id] = node.split(':');
  return [type as NodeType, Number(id)];
}

export function referenceOf(node: string): Reference {
  const [type, id] = splitNode(node);
  return { resource: resourceByType[type], id };
}

export function tableOf(type: NodeType): string {
  return engagementResources[resourceByType[type]].table;
}

export function idsByType(nodes: Iterable<string>): Map<NodeType, number[]> {
  const groups = new Map<NodeType, number[]>();
  for (const [type, id] of [...nodes].map(splitNode)) {
    if (!groups.has(type)) groups.set(type, []);
    groups.get(type)?.push(id);
  }
  return groups;
}

function kindAndLabel(sql: Sql, type: NodeType): [kind: Fragment, label: Fragment] {
  switch (type) {
    case 'asset':
    case 'observation':
      return [sql`kind`, sql`value`];
    case 'port':
      return [
        sql`service`,
        sql`case when host like '%:%' then '[' || host || ']' else host end || ':' || port || '/' || protocol`,
      ];
    case 'finding':
      return [sql`severity`, sql`title`];
    case 'ip_range':
      return [sql`scope`, sql`cidr`];
    case 'api_endpoint':
      return [sql`method`, sql`method || ' ' || path`];
  }
}

/** Describes nodes in one query. One that was deleted meanwhile is left out. */
export async function describeNodes(sql: Sql, nodes: Iterable<string>): Promise<Map<string, GraphNode>> {
  const selections = [...idsByType(nodes)].map(([type, ids]) => {
    const [kind, label] = kindAndLabel(sql, type);
    return sql`
      select ${type}::text || ':' || id as id, ${type}::text as type, id as resource_id, pentest_id,
        ${kind} collate "C" as kind, left(${label}, ${MAX_LABEL_LENGTH}) collate "C" as label
      from ${sql(tableOf(type))} where id = any(${ids}::bigint[])`;
  });
  const rows = selections.length > 0 ? await sql<GraphNode[]>`${sql`union all`.join(selections)}` : [];
  return new Map(rows.map((row) => [row.id, row]));
}

import type { Fragment, Sql } from '../../platform/db.ts';
import { referenceOf } from '../graph/nodes.ts';
import { type Reference, type Resource, resources } from '../operations/resources.ts';

const MAX_NAME_LENGTH = 300;

export interface Named extends Reference {
  name: string;
  /** The engagement that it belongs to, which the name must not outlive. */
  pentestId: number | null;
}

/** What a request's ids are called. */
export interface Names {
  inPath: Named[];
  /** Those of the query and body. */
  chosen: Named[];
}

/** Never a note, a comment or a place's URL, which may hold a secret or what a scanner saw. */
function nameColumns(sql: Sql): Record<Resource, Fragment> {
  const findingRef = sql`(select ref from tracker_findings f where f.id = finding_id)`;
  return {
    pentest: sql`code`,
    phase: sql`name`,
    check: sql`'"' || title || '" of ' || (select value from tracker_assets a where a.id = asset_id)`,
    asset: sql`value`,
    alias: sql`value`,
    observation: sql`case when kind <> 'note' then value end`,
    port: sql`port || '/' || protocol || ' of ' || host`,
    range: sql`cidr`,
    endpoint: sql`method || ' ' || path`,
    finding: sql`ref || ' "' || title || '"'`,
    occurrence: sql`concat(host || ' ', 'of ', ${findingRef})`,
    revision: sql`id`,
    comment: sql`username`,
    proposal: sql`id || ' for ' || ${findingRef}`,
    attachment: sql`name`,
    scan: sql`id || ' (' || tool || ')'`,
    task: sql`target`,
    import: sql`coalesce(name, id::text)`,
    nmap: sql`coalesce(name, id::text)`,
    edge: sql`'"' || kind || '"'`,
    report: sql`version`,
    waiver: sql`'by ' || waived_by`,
    key: sql`name`,
    entry: sql`'"' || title || '"'`,
    field: sql`name`,
    link: sql`'"' || title || '"'`,
    template: sql`name`,
    invitation: sql`id`,
    user: sql`username`,
    org: sql`name`,
  };
}

function engagementColumn(sql: Sql, resource: Resource): Fragment {
  if (resource === 'pentest') return sql`id`;
  return ['entry', 'field', 'link', 'template', 'invitation', 'user', 'org'].includes(resource)
    ? sql`null::bigint`
    : sql`pentest_id`;
}

/** In the order of the references, without those that have no name. */
export async function namesOf(sql: Sql, references: Reference[]): Promise<Named[]> {
  if (references.length === 0) return [];
  const columns = nameColumns(sql);
  const selects = [...new Set(references.map(({ resource }) => resource))].map((resource) => {
    const ids = references.filter((each) => each.resource === resource).map(({ id }) => id);
    return sql`
      select ${resource}::text as resource, id, ${engagementColumn(sql, resource)} as "pentestId",
        left((${columns[resource]})::text, ${MAX_NAME_LENGTH}) collate "C" as name
      from ${sql(resource === 'user' ? 'tracker_users' : resources[resource].table)}
      where id = any(${ids}::bigint[])`;
  });
  const rows = await sql<Named[]>`select * from (${sql`union all`.join(selects)}) n where name is not null`;
  const keyOf = ({ resource, id }: Reference): string => `${resource}:${id}`;
  const byKey = new Map(rows.map((row) => [keyOf(row), row]));
  return [...new Set(references.map(keyOf))].flatMap((key) => byKey.get(key) ?? []);
}

/** An edge is known by its two ends. */
async function endsOf(sql: Sql, reference: Reference | undefined): Promise<Reference[]> {
  if (reference?.resource !== 'edge') return [];
  const ends = await sql<{ node: string }[]>`
    select unnest(array[from_type || ':' || from_id, to_type || ':' || to_id]) as node
    from tracker_edges where id = ${reference.id}`;
  return ends.map(({ node }) => referenceOf(node));
}

/** Call it before the change, which may delete or rename what it names. */
export async function readNames(sql: Sql, inPath: Reference[], inInput: Reference[]): Promise<Names> {
  return {
    inPath: await namesOf(sql, inPath),
    chosen: await namesOf(sql, [...inInput, ...(await endsOf(sql, inPath[0]))]),
  };
}

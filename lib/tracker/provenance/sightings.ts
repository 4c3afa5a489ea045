import { plannerFence } from '../../db/planner.ts';
import type { Fragment, Sql } from '../../platform/db.ts';

// An asset, observation or port names the import that created it. As long as nothing else has reported it,
// undoing the import just deletes the row. After that, each report of it is stored as a sighting, so that the
// row can be rebuilt without any one import.

export const subjectTables = {
  asset: 'tracker_assets',
  observation: 'tracker_observations',
  port: 'tracker_ports',
} as const;
export type Subject = keyof typeof subjectTables;

const FACTS: Record<Subject, string[]> = {
  asset: ['reachability'],
  observation: ['source', 'data', 'first_seen', 'last_seen'],
  port: [
    'state',
    'service',
    'product',
    'version',
    'extra_info',
    'scripts',
    'identified_at',
    'first_seen',
    'last_seen',
  ],
};

export interface ImportIds {
  pentestId: number;
  importId: number;
}

interface Sighting<Facts> {
  /** Null for a change by a person. */
  import_id: number | null;
  facts: Facts;
}

/** The facts of the row `t`. */
export function factsOf(sql: Sql, subject: Subject): Fragment {
  return sql`jsonb_build_object(${sql`,`.join(FACTS[subject].map((name) => sql`${name}::text, t.${sql(name)}`))})`;
}

/** Whether the row `t` has a sighting that meets `matching`. */
export function hasSightings(sql: Sql, subject: Subject, matching: Fragment = sql`true`): Fragment {
  return sql`exists (select from tracker_sightings s where subject = ${subject} and subject_id = t.id and ${matching} ${plannerFence(sql)})`;
}

/** Stores the current values of the `chosen` rows `t` as their first sighting, if they have none. */
export async function startSightings(sql: Sql, subject: Subject, chosen: Fragment): Promise<void> {
  await sql`
    insert into tracker_sightings (pentest_id, subject, subject_id, import_id, facts)
    select pentest_id, ${subject}, id, import_id, ${factsOf(sql, subject)} from ${sql(subjectTables[subject])} t
    where ${chosen} and not ${hasSightings(sql, subject)}`;
}

/** Records what an import, or with null a person, reports of existing rows. Call it before the update. */
export async function addSightings(
  sql: Sql,
  subject: Subject,
  importId: number | null,
  statements: { id: number; facts: object }[],
): Promise<void> {
  if (statements.length === 0) return;
  const ids = statements.map(({ id }) => id);
  await startSightings(
    sql,
    subject,
    sql`id = any(${ids}::bigint[]) and import_id is distinct from ${importId}`,
  );
  await sql`
    insert into tracker_sightings (pentest_id, subject, subject_id, import_id, facts)
    select first.pentest_id, ${subject}, said.id, ${importId}, facts
    from rows from (json_to_recordset(${JSON.stringify(statements)}::text::json) as (id bigint, facts jsonb))
      with ordinality as said (id, facts, place),
      lateral (select pentest_id from tracker_sightings where subject = ${subject} and subject_id = said.id limit 1) first
    order by place`;
}

/** Each row's sightings, oldest first. */
export async function readSightings<Facts>(
  sql: Sql,
  subject: Subject,
  ids: number[],
): Promise<Map<number, Sighting<Facts>[]>> {
  const rows = await sql<{ id: number; sightings: Sighting<Facts>[] }[]>`
    select wanted.id, (
      select coalesce(json_agg(json_build_object('import_id', import_id, 'facts', facts) order by id), '[]')
      from tracker_sightings where subject = ${subject} and subject_id = wanted.id) as sightings
    from unnest(${ids}::bigint[]) as wanted (id)`;
  return new Map(rows.map(({ id, sightings }) => [id, sightings]));
}

/** Writes facts to their rows. */
export async function writeFacts(sql: Sql, subject: Subject, rows: { id: number }[]): Promise<number> {
  if (rows.length === 0) return 0;
  const table = subjectTables[subject];
  const of = (alias: string): Fragment =>
    sql`,`.join(FACTS[subject].map((name) => sql`${sql(alias)}.${sql(name)}`));
  const { count } = await sql`
    update ${sql(table)} t set (${sql(FACTS[subject])}) = row(${of('n')})
    from json_populate_recordset(null::${sql(table)}, ${JSON.stringify(rows)}::text::json) n
    where t.id = n.id and row(${of('t')}) is distinct from row(${of('n')})`;
  return count;
}

import { quote, Refusal } from '../../core/refusal.ts';
import { whenTaken } from '../../db/errors.ts';
import { plannerFence } from '../../db/planner.ts';
import type { Fragment, Sql } from '../../platform/db.ts';
import { engagementColumns, inVisiblePentests } from '../assets/lists.ts';
import { searchTextHas } from '../hosts/text-search.ts';
import type { Caller } from '../operations/caller.ts';
import { orderBy, type Page, selectTablePage, type TableQuery } from '../operations/lists.ts';
import { found } from '../operations/resources.ts';
import type { ObservationFacts } from '../provenance/observation-facts.ts';
import { addSightings } from '../provenance/sightings.ts';
import { preserveExcludedAddresses } from '../scope/kept-out.ts';
import type {
  Observation,
  ObservationChanges,
  ObservationQuery,
  OrgObservation,
  OrgObservationQuery,
} from './schemas.ts';
import { canonicalObservation } from './values.ts';

export function observationColumns(sql: Sql): Fragment {
  return sql`id, pentest_id, asset_id, kind, value, source, data, notes, first_seen, last_seen`;
}

export async function getObservation(sql: Sql, id: number): Promise<Observation> {
  const rows = await sql<Observation[]>`
    select ${observationColumns(sql)} from tracker_observations where id = ${id}`;
  return found(rows, 'observation', id);
}

function selection(sql: Sql, within: Fragment, query: ObservationQuery): Omit<TableQuery, 'columns'> {
  const { q, asset_id, kind, source, sort } = query;
  return {
    table: 'tracker_observations',
    where: [
      within,
      asset_id && sql`asset_id = ${asset_id}`,
      q && searchTextHas(sql, q),
      kind && sql`kind = any(${kind}::text[])`,
      source && sql`lower(source) = any(${source}::text[])`,
    ],
    order: orderBy(sql, sort, {
      id: [sql`id`],
      value: [sql`value collate "C"`, sql`id`],
      kind: [sql`kind collate "C"`, sql`id`],
      first_seen: [sql`first_seen`, sql`id`],
      last_seen: [sql`last_seen`, sql`id`],
    }),
  };
}

export function listObservations(
  sql: Sql,
  pentestId: number,
  query: ObservationQuery,
): Promise<Page<Observation>> {
  return selectTablePage(sql, query, {
    columns: observationColumns(sql),
    ...selection(sql, sql`pentest_id = ${pentestId}`, query),
  });
}

export function listOrgObservations(
  sql: Sql,
  caller: Caller,
  query: OrgObservationQuery,
): Promise<Page<OrgObservation>> {
  return selectTablePage(sql, query, {
    columns: sql`${observationColumns(sql)}, ${engagementColumns(sql)}`,
    ...selection(sql, inVisiblePentests(sql, caller, query.pentest_id), query),
  });
}

export function requireSeenInOrder({ first_seen, last_seen }: ObservationChanges): void {
  if (first_seen && last_seen && last_seen < first_seen) {
    throw new Refusal('invalid', 'last_seen must not be before first_seen');
  }
}

export function alreadyObserved({ kind, value }: Observation): string {
  return `The asset already has the ${kind} observation ${quote(value)}`;
}

export async function updateObservation(
  sql: Sql,
  id: number,
  changes: ObservationChanges,
): Promise<Observation> {
  const stored = await getObservation(sql, id);
  const next = { ...stored, ...changes };
  if (changes.kind || changes.value) next.value = canonicalObservation(next.kind, next.value);
  requireSeenInOrder(next);
  const edits = Object.entries(changes).filter(
    ([field, value]) =>
      field !== 'notes' && JSON.stringify(value) !== JSON.stringify(stored[field as keyof Observation]),
  );
  if (edits.length > 0) {
    const facts = { ...Object.fromEntries(edits), edited: true };
    await preserveExcludedAddresses(sql, stored.pentest_id);
    await addSightings(sql, 'observation', null, [{ id, facts }]);
  }
  const [updated] = await sql<[Observation]>`
    update tracker_observations set
      ${sql(next, 'asset_id', 'kind', 'value', 'source', 'notes')},
      data = ${JSON.stringify(next.data ?? {})}::text::jsonb,
      first_seen = ${next.first_seen}::text::timestamptz, last_seen = ${next.last_seen}::text::timestamptz
    where id = ${id} returning ${observationColumns(sql)}`.catch(whenTaken(alreadyObserved(next)));
  return updated;
}

export async function deleteObservation(sql: Sql, id: number): Promise<void> {
  await preserveExcludedAddresses(sql, (await getObservation(sql, id)).pentest_id);
  await sql`delete from tracker_observations where id = ${id}`;
}

/** A stored observation, and the index of the input that matched it. */
type Known = ObservationFacts & { id: number; at: number };

/** Adds a sighting to each of these observations that exists, so that an import can be undone. */
export async function addSightingsToExisting(
  sql: Sql,
  importId: number | null,
  statements: (Pick<Observation, 'asset_id' | 'kind' | 'value'> & { facts: ObservationFacts })[],
): Promise<Known[]> {
  const keys = statements.map(({ asset_id, kind, value }, at) => ({ asset_id, kind, value, at }));
  const known = await sql<Known[]>`
    select o.*, at
    from json_to_recordset(${JSON.stringify(keys)}::text::json) as n (asset_id bigint, kind text, value text, at int),
      lateral (
        select id, source, data, first_seen, last_seen from tracker_observations
        where (asset_id, kind, md5(value)) = (n.asset_id, n.kind, md5(n.value)) ${plannerFence(sql)}) o
    order by at`;
  await addSightings(
    sql,
    'observation',
    importId,
    known.map(({ id, at }) => ({ id, facts: statements[at]?.facts ?? {} })),
  );
  return known;
}

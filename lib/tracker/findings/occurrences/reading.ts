import { plannerFence } from '../../../db/planner.ts';
import type { Fragment, Sql } from '../../../platform/db.ts';
import { containsAnySpelling } from '../../hosts/text-search.ts';
import { orderBy, type Page, selectPage } from '../../operations/lists.ts';
import { found } from '../../operations/resources.ts';
import { placeSnapshot } from '../history/edit.ts';
import {
  allResults,
  evidenceOf,
  laterEvidenceOf,
  outcomeOf,
  shownResults,
  stateOf,
  waitingReason,
} from '../place-conditions.ts';
import { isEvidenceUnmasked } from '../printing/conditions.ts';
import { severities } from '../severity.ts';
import type { Occurrence, OccurrenceQuery } from './schemas.ts';
import { excludedLocations } from './scope.ts';

function placeOf(sql: Sql): Fragment {
  return sql`coalesce(o.location, f.affected_asset)`;
}

/** A new result changes it, because that may bring different evidence. */
function etagOf(sql: Sql): Fragment {
  return sql`md5(concat(${placeSnapshot(sql)}, o.proof, ${allResults(sql)}))`;
}

export function placeVersions(
  sql: Sql,
  ids: number[],
): Promise<{ id: number; name: string; version: string }[]> {
  return sql<{ id: number; name: string; version: string }[]>`
    select id, 'The place ' || coalesce(left(location, 200), id::text) as name, ${etagOf(sql)} as version
    from tracker_occurrences o where id = any(${ids}::bigint[]) order by id`;
}

export async function readOccurrences(
  sql: Sql,
  pentestId: number,
  ids: number[],
  evidenceLength?: number,
): Promise<Occurrence[]> {
  const cut = (text: Fragment): Fragment =>
    evidenceLength === undefined ? text : sql`left(${text}, ${evidenceLength})`;
  const rows = await sql<Omit<Occurrence, 'out_of_scope'>[]>`
    select o.id, f.id as finding_id, f.ref as finding_ref, f.title as finding_title, f.severity as finding_severity,
      f.status as finding_status, ${placeOf(sql)} as location, ${stateOf(sql)} as state, ${waitingReason(sql)} as waiting,
      case when f.retest_result is not null then ${outcomeOf(sql)} end as retest_result,
      ${cut(evidenceOf(sql))} as evidence, ${cut(laterEvidenceOf(sql))} as later_evidence, o.proof, o.note, origin.source,
      o.print_evidence, ${isEvidenceUnmasked(sql)} as unmasked,
      (select id from tracker_imports where id = origin.import_id and pentest_id = o.pentest_id) as import_id,
      coalesce(seen.first, o.created_at) as first_seen, coalesce(seen.last, o.created_at) as last_seen,
      ${etagOf(sql)} as etag
    from unnest(${ids}::bigint[]) with ordinality as wanted (id, place)
      cross join lateral (select * from tracker_occurrences where id = wanted.id ${plannerFence(sql)}) o
      cross join lateral (select * from tracker_findings where id = o.finding_id ${plannerFence(sql)}) f
      cross join lateral (
        select min(coalesce(seen_at, imported_at)) as first, max(coalesce(seen_at, imported_at)) as last
        from tracker_results where occurrence_id = o.id) seen
      left join lateral (
        select source, import_id from tracker_results where occurrence_id = o.id
        order by number = any(${shownResults(sql)}) desc, number limit 1) origin on true
    order by place`;
  const excluded = await excludedLocations(sql, pentestId, rows);
  return rows.map((row) => ({ ...row, out_of_scope: excluded.has(row.location ?? '') }));
}

export async function getOccurrence(sql: Sql, pentestId: number, id: number): Promise<Occurrence> {
  return found(await readOccurrences(sql, pentestId, [id]), 'occurrence', id);
}

/** The occurrences `o` of an engagement's findings `f`. */
export function occurrencesIn(sql: Sql, pentestId: number, findingId?: number): Fragment {
  return sql`(
      select id, ref, title, severity, status, affected_asset from tracker_findings
      where pentest_id = ${pentestId} and deleted_at is null ${findingId ? sql`and id = ${findingId}` : sql``} ${plannerFence(sql)}) f,
    lateral (select * from tracker_occurrences where finding_id = f.id and state <> 'removed' ${plannerFence(sql)}) o`;
}

export async function listOccurrences(
  sql: Sql,
  pentestId: number,
  query: OccurrenceQuery,
  findingId?: number,
): Promise<Page<Occurrence>> {
  const { q, state, waiting, finding_status, import_id, sort } = query;
  const orWaiting = state?.includes('proposed') ? sql`or ${waitingReason(sql)} is not null` : sql``;
  const worstFirst = sql`-array_position(${[...severities]}::text[], f.severity)`;
  const page = await selectPage<{ id: number }>(sql, query, {
    columns: sql`o.id`,
    from: occurrencesIn(sql, pentestId, findingId),
    where: [
      query.id ? sql`o.id = any(${query.id}::bigint[])` : sql`true`,
      q &&
        containsAnySpelling(sql, q, [
          placeOf(sql),
          sql`o.note`,
          sql`f.ref`,
          sql`f.title`,
          evidenceOf(sql),
          laterEvidenceOf(sql),
        ]),
      state && sql`(${stateOf(sql)} = any(${state}::text[]) ${orWaiting})`,
      waiting && sql`${waitingReason(sql)} = any(${waiting}::text[])`,
      finding_status && sql`f.status = any(${finding_status}::text[])`,
      import_id && sql`o.id in (select occurrence_id from tracker_results where import_id = ${import_id})`,
    ],
    order: orderBy(sql, sort, {
      position: [worstFirst, sql`f.id`, sql`o.position`, sql`o.id`],
      location: [placeOf(sql), sql`o.id`],
      id: [sql`o.id`],
    }),
  });
  const ids = page.items.map(({ id }) => id);
  return { ...page, items: await readOccurrences(sql, pentestId, ids, query.evidence_length) };
}

import { readColumn } from '../../../db/long-reads.ts';
import { plannerFence, readByIndexes } from '../../../db/planner.ts';
import type { Fragment, Sql } from '../../../platform/db.ts';
import { containsAnySpelling } from '../../hosts/text-search.ts';
import { allOf, isAmong, orderBy, type Page, pageFromList, selectPage } from '../../operations/lists.ts';
import { found } from '../../operations/resources.ts';
import { placeSnapshot } from '../history/edit.ts';
import { placeIdsOf, placesWhere } from '../place-batches.ts';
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
  const rows = await readByIndexes(
    sql,
    sql<Omit<Occurrence, 'out_of_scope'>[]>`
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
    order by place`,
  );
  const excluded = await excludedLocations(sql, pentestId, rows);
  return rows.map((row) => ({ ...row, out_of_scope: excluded.has(row.location ?? '') }));
}

export async function getOccurrence(sql: Sql, pentestId: number, id: number): Promise<Occurrence> {
  return found(await readOccurrences(sql, pentestId, [id]), 'occurrence', id);
}

function findingsIn(sql: Sql, pentestId: number, findingId?: number): Fragment {
  return sql`(
    select id, ref, title, severity, status, affected_asset from tracker_findings
    where pentest_id = ${pentestId} and deleted_at is null ${findingId ? sql`and id = ${findingId}` : sql``} ${plannerFence(sql)}) f`;
}

/** The occurrences `o` of an engagement's findings `f`. */
export function occurrencesIn(sql: Sql, pentestId: number, findingId?: number): Fragment {
  return sql`${findingsIn(sql, pentestId, findingId)},
    lateral (select * from tracker_occurrences where finding_id = f.id and state <> 'removed' ${plannerFence(sql)}) o`;
}

/** The conditions that read each place's results. */
function costlyConditions(sql: Sql, { q, state, waiting, import_id }: OccurrenceQuery): Fragment[] {
  const orWaiting = state?.includes('proposed') ? sql`or ${waitingReason(sql)} is not null` : sql``;
  const searched = [
    placeOf(sql),
    sql`o.note`,
    sql`f.ref`,
    sql`f.title`,
    evidenceOf(sql),
    laterEvidenceOf(sql),
  ];
  return [
    import_id &&
      sql`${import_id} = any(array(select import_id from tracker_results where occurrence_id = o.id))`,
    state && sql`(${stateOf(sql)} = any(${state}::text[]) ${orWaiting})`,
    waiting && sql`${waitingReason(sql)} = any(${waiting}::text[])`,
    q && containsAnySpelling(sql, q, searched),
  ].filter((condition) => typeof condition === 'object');
}

async function selectIds(
  sql: Sql,
  pentestId: number,
  query: OccurrenceQuery,
  findingId?: number,
): Promise<Page<number>> {
  const { finding_status, sort } = query;
  const worstFirst = sql`-array_position(${[...severities]}::text[], f.severity)`;
  const hasStatus = finding_status && sql`f.status = any(${finding_status}::text[])`;
  const isNamed = query.id && sql`o.id = any(${query.id}::bigint[])`;
  const costly = costlyConditions(sql, query);
  let kept: number[] | undefined;
  if (costly.length > 0) {
    const findingIds = await readColumn(
      sql,
      sql`select id from ${findingsIn(sql, pentestId, findingId)} where ${allOf(sql, [hasStatus])} order by ${worstFirst}, id`,
    );
    kept = await placesWhere(sql, await placeIdsOf(sql, findingIds), allOf(sql, [isNamed, ...costly]));
    if (sort === 'position') return pageFromList(kept, query);
  }
  const page = await selectPage<{ id: number }>(sql, query, {
    columns: sql`o.id`,
    from: occurrencesIn(sql, pentestId, findingId),
    where: [isNamed, hasStatus, kept && isAmong(sql, sql`o.id`, kept)],
    order: orderBy(sql, sort, {
      position: [worstFirst, sql`f.id`, sql`o.position`, sql`o.id`],
      location: [placeOf(sql), sql`o.id`],
      id: [sql`o.id`],
    }),
  });
  return { ...page, items: page.items.map(({ id }) => id) };
}

export async function listOccurrences(
  sql: Sql,
  pentestId: number,
  query: OccurrenceQuery,
  findingId?: number,
): Promise<Page<Occurrence>> {
  const page = await selectIds(sql, pentestId, query, findingId);
  return { ...page, items: await readOccurrences(sql, pentestId, page.items, query.evidence_length) };
}

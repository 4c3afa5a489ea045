import { readInBatches, rowsWithIds } from '../../db/long-reads.ts';
import { readByIndexes } from '../../db/planner.ts';
import type { Fragment, Sql } from '../../platform/db.ts';
import { cvssVersionColumn } from './cvss/version-column.ts';
import { PLACES_AT_ONCE, placeIdsOf, placesWithIds } from './place-batches.ts';
import { isListed, locationsOf, waitingReason } from './place-conditions.ts';
import type { Finding } from './schemas.ts';

/** So many places are read in the same statement as their findings. */
const FEW_PLACES = 2000;

/** Unless `withPlaces` holds, `locations` and `waiting` are null. */
function findingColumns(sql: Sql, withPlaces: Fragment): Fragment {
  return sql`
    id, pentest_id, (select code from tracker_pentests p where p.id = f.pentest_id) as pentest_code,
    ref, title, severity, status, affected_asset, case when ${withPlaces} then ${locationsOf(sql)} end as locations,
    cvss_vector, cvss_score, cwe, ${cvssVersionColumn(sql)},
    description, impact, reproduction, remediation, "references", fields, tags, source, created_by, created_by_key,
    coalesce(updated_by, created_by) as updated_by,
    case when updated_by is null then created_by_key else updated_by_key end as updated_by_key,
    assignee, review, approved_by, retest_of, retest_result,
    case when ${withPlaces} then (
      select count(*) from tracker_occurrences o where finding_id = f.id and ${waitingReason(sql)} is not null) end as waiting,
    (select count(*) from tracker_proposals p where finding_id = f.id and p.status = 'pending') as proposals,
    created_at, updated_at, deleted_at, merged_into`;
}

async function addPlaces(sql: Sql, findings: Finding[]): Promise<void> {
  const byId = new Map(
    findings.map((finding) => [
      finding.id,
      Object.assign(finding, { locations: [] as string[], waiting: 0 }),
    ]),
  );
  const parts = await readInBatches(
    sql,
    await placeIdsOf(sql, [...byId.keys()]),
    PLACES_AT_ONCE,
    (ids) => sql<Pick<Finding, 'id' | 'locations' | 'waiting'>[]>`
      select f.id, count(${waitingReason(sql)}) as waiting,
        coalesce(json_agg(o.location order by place) filter (where ${isListed(sql)}), '[]') as locations
      from ${placesWithIds(sql, ids)} group by f.id`,
  );
  for (const { id, locations, waiting } of parts) {
    // A merge may have moved a place meanwhile.
    const finding = byId.get(id);
    if (!finding) continue;
    finding.locations.push(...locations);
    finding.waiting += waiting;
  }
}

/** Those of these findings that exist, in the same order. */
export async function readFindings(sql: Sql, ids: number[]): Promise<Finding[]> {
  const findings = await readByIndexes(
    sql,
    sql<Finding[]>`
    with places as materialized (
      select count(*) <= ${FEW_PLACES} as few from (
        select from unnest(${ids}::bigint[]) as f (id), lateral (
          select from tracker_occurrences where finding_id = f.id limit ${FEW_PLACES + 1}) o
        limit ${FEW_PLACES + 1}) counted)
    select ${findingColumns(sql, sql`(select few from places)`)}
    from ${rowsWithIds(sql, 'tracker_findings', 'f', ids)} order by place`,
  );
  if (findings[0]?.locations === null) await addPlaces(sql, findings);
  return findings;
}

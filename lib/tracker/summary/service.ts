import { readColumn } from '../../db/long-reads.ts';
import type { Sql } from '../../platform/db.ts';
import { getCoverage } from '../checks/coverage.ts';
import { coverageQuery } from '../checks/schemas.ts';
import { placeIdsOf, placesWhere } from '../findings/place-batches.ts';
import { waitingReason } from '../findings/place-conditions.ts';
import { isPending } from '../findings/proposals/reading.ts';
import { isAccepted, isDelivered } from '../findings/status-rules.ts';
import { liveEdge } from '../graph/edges.ts';
import { allPhases } from '../phases/service.ts';
import { countOpenServices } from '../ports/count.ts';
import type { RecentItem, SeverityCounts, Summary } from './schemas.ts';

const RECENT_PER_TYPE = 5;
const MAX_TITLE_LENGTH = 200;

type RowCounts = Omit<Summary['counts'], 'ports' | 'checks' | 'phases'>;

export async function countSeverities(
  sql: Sql,
  pentestId: number,
  withDrafts: boolean,
): Promise<SeverityCounts> {
  const [counts] = await sql<[SeverityCounts]>`
    select
      count(*) filter (where severity = 'critical') as critical,
      count(*) filter (where severity = 'high') as high,
      count(*) filter (where severity = 'medium') as medium,
      count(*) filter (where severity = 'low') as low,
      count(*) filter (where severity = 'info') as info,
      count(*) as total
    from tracker_findings where pentest_id = ${pentestId} and deleted_at is null
      and status <> 'false_positive' and (status <> 'draft' or ${withDrafts})`;
  return counts;
}

async function countRows(sql: Sql, pentestId: number): Promise<RowCounts> {
  const own = sql`where pentest_id = ${pentestId}`;
  const [counts] = await sql<[RowCounts]>`
    select
      (select count(*) from tracker_assets ${own}) as assets,
      (select count(*) from tracker_aliases ${own}) as aliases,
      (select count(*) from tracker_observations ${own}) as observations,
      (select count(*) from tracker_ip_ranges ${own}) as ip_ranges,
      (select count(*) from tracker_api_endpoints ${own}) as api_endpoints,
      (select count(*) from tracker_findings ${own} and deleted_at is null) as findings,
      (select count(*) from tracker_attachments ${own}
        and (select deleted_at is null from tracker_findings f where f.id = finding_id)) as attachments,
      (select count(*) from tracker_files ${own} and file_key is not null) as files,
      (select count(*) from tracker_imports ${own}) as imports,
      (select count(*) from tracker_edges ${own} and ${liveEdge(sql)}) as edges`;
  return counts;
}

export async function countWaiting(sql: Sql, pentestId: number): Promise<Summary['triage']> {
  const beyondDraft = await readColumn(
    sql,
    sql`select id from tracker_findings where pentest_id = ${pentestId} and deleted_at is null and status <> 'draft'`,
  );
  const waiting = await placesWhere(
    sql,
    await placeIdsOf(sql, beyondDraft),
    sql`${waitingReason(sql)} is not null`,
  );
  const [counts] = await sql<[Summary['triage']]>`
    select count(*) filter (where status = 'draft') as drafts, ${waiting.length}::bigint as occurrences,
      (select count(*) from tracker_proposals where pentest_id = ${pentestId} and ${isPending(sql)}) as proposals,
      count(*) filter (where review = 'in_review' and status <> 'false_positive') as in_review,
      count(*) filter (where ${isAccepted(sql)} and not ${isDelivered(sql)}) as unapproved
    from tracker_findings f where pentest_id = ${pentestId} and deleted_at is null`;
  return counts;
}

/** A few of each type, so that one large import does not hide the latest findings. */
function recentItems(sql: Sql, pentestId: number): Promise<RecentItem[]> {
  const own = sql`where pentest_id = ${pentestId}`;
  const latest = sql`id desc limit ${RECENT_PER_TYPE}`;
  return sql<RecentItem[]>`
    select type, id, left(title, ${MAX_TITLE_LENGTH}) as title, at from (
      (select 'finding', id, title collate "C", updated_at from tracker_findings ${own} and deleted_at is null
        order by updated_at desc, ${latest})
      union all (select 'asset', id, value, created_at from tracker_assets ${own} order by ${latest})
      union all (select 'observation', id, value, first_seen from tracker_observations ${own} order by ${latest})
      union all (select 'check', id, ref || ' ' || title, updated_at from tracker_checks ${own}
        and updated_at is not null order by updated_at desc, ${latest})
      union all (select 'file', id, path, modified_at from tracker_files ${own}
        and file_key is not null order by modified_at desc, ${latest})
      union all (select 'import', id, coalesce(name, format), created_at from tracker_imports ${own}
        order by ${latest})
    ) recent (type, id, title, at)
    order by at desc, type, id desc`;
}

export async function getSummary(sql: Sql, pentestId: number): Promise<Summary> {
  const ports = await countOpenServices(sql, pentestId);
  const triage = await countWaiting(sql, pentestId);
  const [rows, severity, severity_without_drafts, coverage, phases, recent] = await Promise.all([
    countRows(sql, pentestId),
    countSeverities(sql, pentestId, true),
    countSeverities(sql, pentestId, false),
    getCoverage(sql, pentestId, coverageQuery.parse({})),
    allPhases(sql, pentestId),
    recentItems(sql, pentestId),
  ]);
  return {
    counts: { ...rows, ports, checks: coverage.total, phases: phases.length },
    severity,
    severity_without_drafts,
    triage,
    coverage,
    phases,
    recent,
  };
}

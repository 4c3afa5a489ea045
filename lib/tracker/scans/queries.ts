import type { Fragment, Sql } from '../../platform/db.ts';
import { containsAnySpelling } from '../hosts/text-search.ts';
import { orderBy, type Page, selectPage } from '../operations/lists.ts';
import type { Pentest } from '../operations/pentest.ts';
import { found } from '../operations/resources.ts';
import { taskStatuses } from '../vocabularies.ts';
import { whyNotNow } from './guard/schedule.ts';
import type { Scan, ScanQuery, ScanSummary, Task } from './schemas.ts';

/** A scan's status and progress are never stored, so they cannot disagree with its tasks. */
function scansWithProgress(sql: Sql): Fragment {
  const counts = taskStatuses.map((name) => sql`count(*) filter (where status = ${name}) as ${sql(name)}`);
  return sql`
    tracker_scans s left join lateral (
      select count(*) as total, count(finished_at) as ended, ${sql`,`.join(counts)},
        avg(case when status = 'completed' then 100 else coalesce(percent, 0) end) as percent,
        min(started_at) as started_at, max(finished_at) as finished_at
      from tracker_scan_tasks where scan_id = s.id
    ) t on true`;
}

function scanStatus(sql: Sql): Fragment {
  return sql`case
    when t.running > 0 or (t.queued > 0 and t.completed + t.failed > 0) then 'running'
    when t.queued > 0 then 'queued'
    when s.cancelled or t.cancelled > 0 then 'cancelled'
    when t.completed = 0 and t.failed > 0 then 'failed'
    when t.completed = 0 then 'skipped'
    else 'completed' end`;
}

function scanColumns(sql: Sql, pentest: Pentest): Fragment {
  const byStatus = taskStatuses.map((name) => sql`${name}::text, t.${sql(name)}`);
  return sql`
    id, pentest_id, tool, profile, options, ${scanStatus(sql)} as status,
    case when t.queued > 0 then ${whyNotNow(pentest, new Date()) ?? null}::text end as waiting,
    json_build_object('total', total, 'done', t.completed, 'percent', floor(percent),
      'by_status', json_build_object(${sql`,`.join(byStatus)})) as progress,
    created_by, created_at, started_at, case when ended = total then finished_at end as finished_at`;
}

export function listScans(sql: Sql, pentest: Pentest, query: ScanQuery): Promise<Page<ScanSummary>> {
  const { q, tool, status, sort } = query;
  return selectPage(sql, query, {
    columns: scanColumns(sql, pentest),
    from: scansWithProgress(sql),
    where: [
      sql`pentest_id = ${pentest.id}`,
      q &&
        sql`(${containsAnySpelling(sql, q, [sql`tool`, sql`profile`])} or exists (
          select from tracker_scan_tasks where scan_id = s.id and ${containsAnySpelling(sql, q, [sql`target`])}))`,
      tool && sql`tool = any(${tool}::text[])`,
      status && sql`${scanStatus(sql)} = any(${status}::text[])`,
    ],
    order: orderBy(sql, sort, { created_at: [sql`id`], tool: [sql`tool`, sql`id`], id: [sql`id`] }),
  });
}

export async function getScan(sql: Sql, pentest: Pentest, id: number): Promise<Scan> {
  // Read the scan before its tasks, so that a finished scan never shows unfinished tasks.
  const scans = await sql<ScanSummary[]>`
    select ${scanColumns(sql, pentest)} from ${scansWithProgress(sql)} where id = ${id}`;
  const tasks = await sql<Task[]>`
    select id, scan_id, target, status, stop_as is not null as stopping, error, percent,
      coalesce(command, '{}') as commands, left_out, result, output_size, started_at, finished_at,
      (select id from tracker_imports where task_id = t.id) as import_id
    from tracker_scan_tasks t where scan_id = ${id} order by id`;
  return { ...found(scans, 'scan', id), tasks };
}

export async function outputName(sql: Sql, id: number): Promise<string> {
  const rows = await sql<{ tool: string }[]>`
    select tool from tracker_scan_tasks t join tracker_scans s on s.id = scan_id where t.id = ${id}`;
  return `${found(rows, 'task', id).tool}-task-${id}.txt`;
}

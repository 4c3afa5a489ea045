import type { Fragment, Sql } from '../../../platform/db.ts';
import type { Pentest } from '../../operations/pentest.ts';
import type { TaskStatus } from '../schemas.ts';
import type { ScanOptions, ToolId } from '../tools/index.ts';
import type { Checkpoint } from './pieces.ts';

// A running task belongs to the worker that holds its lease, and every write to it checks that lease.
// Statements over several rows skip the locked ones, so they neither wait for an import nor deadlock.

export const LEASE_MS = 20_000;
/** A task that may be what crashes the server is not tried for ever. */
const MAX_REQUEUES = 2;
const MAX_KEPT_COMMANDS = 100;

export const ARCHIVED = 'The engagement was archived';

export interface ClaimedTask {
  id: number;
  pentest_id: number;
  org_id: number;
  lease: string;
  target: string;
  tool: ToolId;
  profile: string;
  options: ScanOptions;
  created_by: string;
  /** What earlier attempts have done. */
  checkpoint: Checkpoint | null;
}

export interface BusyEngagement extends Pentest {
  queued: boolean;
  /** On every server together. */
  running: number;
  expired: boolean;
}

interface HeldLease {
  lease: string;
  renewed: boolean;
  stop_as: TaskStatus | null;
}

export function leaseEnd(sql: Sql): Fragment {
  return sql`clock_timestamp() + make_interval(secs => ${LEASE_MS / 1000})`;
}

function unlocked(sql: Sql, chosen: Fragment): Fragment {
  return sql`id in (select id from tracker_scan_tasks where ${chosen} for update skip locked)`;
}

/** The engagements that have unfinished tasks. It only reads, so an idle server writes nothing. */
export function busyEngagements(sql: Sql): Promise<BusyEngagement[]> {
  return sql<BusyEngagement[]>`
    select p.*, queued, running, expired from (
      select pentest_id, bool_or(status = 'queued') as queued, count(lease) as running,
        coalesce(min(lease_ends_at) < now(), false) as expired
      from tracker_scan_tasks where status in ('queued', 'running') group by pentest_id
    ) t join tracker_pentests p on p.id = pentest_id`;
}

export async function claimTask(sql: Sql, pentestId: number): Promise<ClaimedTask | undefined> {
  const [task] = await sql<ClaimedTask[]>`
    update tracker_scan_tasks t set status = 'running', lease = ${crypto.randomUUID()},
      lease_ends_at = ${leaseEnd(sql)}, started_at = coalesce(started_at, now()), error = null
    from tracker_scans s
    where s.id = t.scan_id and t.id = (
      select id from tracker_scan_tasks where status = 'queued' and pentest_id = ${pentestId}
      order by id limit 1 for update skip locked)
    returning t.id, t.pentest_id, lease, target, tool, profile, options, created_by, checkpoint,
      (select org_id from tracker_pentests where id = t.pentest_id)`;
  return task;
}

/** Also records progress. A lease that is missing from the answer has been lost. */
export function renewLeases(
  sql: Sql,
  held: { id: number; lease: string; percent: number | undefined }[],
): Promise<HeldLease[]> {
  const ours = sql`id = any(${held.map(({ id }) => id)}::bigint[]) and (id, lease) in (select id, lease from held)`;
  return sql<HeldLease[]>`
    with held as (
      select * from json_to_recordset(${JSON.stringify(held)}::text::json) as h (id bigint, lease uuid, percent real)
    ), renewed as (
      update tracker_scan_tasks t
      set lease_ends_at = ${leaseEnd(sql)}, percent = coalesce((select percent from held where lease = t.lease), percent)
      where ${unlocked(sql, ours)} returning id
    )
    select lease, stop_as, id in (select id from renewed) as renewed from tracker_scan_tasks where ${ours}`;
}

/** False if the task is no longer ours to run. */
export async function recordCommand(sql: Sql, task: ClaimedTask, command: string): Promise<boolean> {
  const { count } = await sql`
    update tracker_scan_tasks
    set command = command[greatest(1, cardinality(command) - ${MAX_KEPT_COMMANDS}::int + 2):] || ${command}::text
    where id = ${task.id} and lease = ${task.lease} and stop_as is null`;
  return count > 0;
}

export async function recordLeftOut(sql: Sql, task: ClaimedTask, sentences: string[]): Promise<void> {
  await sql`
    update tracker_scan_tasks set left_out = ${sentences}::text[] where id = ${task.id} and lease = ${task.lease}`;
}

/** Requeues or ends the tasks whose lease has expired, because their server stopped. */
export async function releaseExpired(sql: Sql): Promise<void> {
  const again = sql`stop_as is null and attempts < ${MAX_REQUEUES}`;
  await sql`
    update tracker_scan_tasks set
      status = case when ${again} then 'queued' else coalesce(stop_as, 'failed') end,
      error = case when stop_as is null then 'The server stopped while this task was running' end,
      finished_at = case when not (${again}) then now() end,
      attempts = attempts + 1, stop_as = null, lease = null, lease_ends_at = null
    where ${unlocked(sql, sql`status = 'running' and lease_ends_at < now()`)}`;
}

export async function cancelArchived(sql: Sql): Promise<void> {
  const archived = sql`pentest_id in (select id from tracker_pentests where status = 'archived')`;
  await sql`
    update tracker_scan_tasks set status = 'cancelled', error = ${ARCHIVED}, finished_at = now()
    where ${unlocked(sql, sql`status = 'queued' and ${archived}`)}`;
}

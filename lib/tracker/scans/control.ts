import { Refusal } from '../../core/refusal.ts';
import type { Fragment, Sql } from '../../platform/db.ts';

/** Ends queued tasks at once. A running one is ended by its worker, which may be on another server. */
async function stopTasks(sql: Sql, chosen: Fragment, status: 'cancelled' | 'skipped'): Promise<number> {
  const { count } = await sql`
    update tracker_scan_tasks set
      stop_as = case when status = 'running' then coalesce(stop_as, ${status}) end,
      finished_at = case when status = 'queued' then now() end,
      status = case when status = 'queued' then ${status} else status end,
      error = null
    where ${chosen} and status in ('queued', 'running')`;
  return count;
}

export async function cancelScan(sql: Sql, id: number): Promise<void> {
  if ((await stopTasks(sql, sql`scan_id = ${id}`, 'cancelled')) === 0)
    throw new Refusal('conflict', `Scan ${id} has already finished`);
  await sql`update tracker_scans set cancelled = true where id = ${id}`;
}

/** Cancels a backup's unfinished scans, which may since have ended or left the scope. Returns the count. */
export async function cancelRestoredScans(sql: Sql): Promise<number> {
  const { count } = await sql`
    with ended as (
      update tracker_scan_tasks set status = 'cancelled', error = 'It was unfinished in a restored backup',
        finished_at = now(), stop_as = null, lease = null, lease_ends_at = null
      where status in ('queued', 'running') returning scan_id)
    update tracker_scans set cancelled = true where id in (select scan_id from ended)`;
  return count;
}

export async function skipTask(sql: Sql, id: number): Promise<void> {
  if ((await stopTasks(sql, sql`id = ${id}`, 'skipped')) === 0)
    throw new Refusal('conflict', `Task ${id} has already finished`);
}

async function deleteFinished(sql: Sql, chosen: Fragment): Promise<number> {
  const { count } = await sql`
    delete from tracker_scans s where ${chosen} and not exists (
      select from tracker_scan_tasks where scan_id = s.id and status in ('queued', 'running'))`;
  return count;
}

export async function deleteScan(sql: Sql, id: number): Promise<void> {
  if ((await deleteFinished(sql, sql`id = ${id}`)) === 0)
    throw new Refusal('conflict', `Scan ${id} has not finished; cancel it first`);
}

export async function deleteFinishedScans(sql: Sql, pentestId: number): Promise<{ deleted: number }> {
  return { deleted: await deleteFinished(sql, sql`pentest_id = ${pentestId}`) };
}

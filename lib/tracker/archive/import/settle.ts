import { Refusal } from '../../../core/refusal.ts';
import { COSTLY_ROWS_PER_BATCH, inBatches, selectColumn } from '../../../db/batches.ts';
import type { Sql } from '../../../platform/db.ts';
import type { FindingAction } from '../../findings/actions.ts';
import { baseOf, previewOf } from '../../findings/proposals/preview.ts';
import { refreshEveryScope } from '../../scope/refresh.ts';
import type { Pending } from './load-rows.ts';
import { wrongArchive } from './rows.ts';

/** Returns how many tasks were unfinished. */
async function endScans(sql: Sql, pentestId: number, { outputSizes }: Pending): Promise<number> {
  // A download states this size, so it must be that of the content.
  await sql`
    update tracker_scan_tasks set output_size = ((select ${JSON.stringify(outputSizes)}::text::jsonb) ->> id::text)::bigint
    where pentest_id = ${pentestId}`;
  const [{ count }] = await sql<[{ count: number }]>`
    with ended as (
      update tracker_scan_tasks set status = 'cancelled', error = 'It was unfinished in an imported archive', finished_at = now()
      where pentest_id = ${pentestId} and status in ('queued', 'running') returning scan_id
    ), cancelled as (update tracker_scans set cancelled = true where id in (select scan_id from ended))
    select count(*) from ended`;
  return count;
}

async function settleFindings(sql: Sql, pentestId: number, { merges }: Pending): Promise<void> {
  const idsIn = (table: string): Promise<number[]> =>
    selectColumn(sql, sql`select id from ${sql(table)} where pentest_id = ${pentestId}`);
  for (const batch of inBatches(merges, COSTLY_ROWS_PER_BATCH))
    await sql`
      update tracker_findings f set merged_into = n.merged_into
      from json_to_recordset(${JSON.stringify(batch)}::text::json) as n (id bigint, merged_into bigint) where f.id = n.id`;
  for (const ids of inBatches(await idsIn('tracker_findings'), COSTLY_ROWS_PER_BATCH)) {
    // A name gives nobody a right here, but it keeps its bearer from approving their own edit.
    await sql`
      update tracker_findings f set editors = array[u.id]
      from tracker_pentests p join tracker_members using (org_id) join tracker_users u on u.id = user_id
      where p.id = ${pentestId} and f.id = any(${ids}::bigint[]) and u.username = coalesce(f.updated_by, f.created_by)`;
    // No later ref or number may be one that the archive has used.
    await sql`
      update tracker_pentests p set last_finding_number = greatest(last_finding_number, (
        select max(substring(ref from '-([0-9]{1,9})$')::int) from tracker_findings
        where id = any(${ids}::bigint[]) and starts_with(ref, p.code || '-')))
      where id = ${pentestId}`;
  }
  for (const ids of inBatches(await idsIn('tracker_occurrences')))
    await sql`
      update tracker_pentests set last_result_number = greatest(last_result_number,
        (select max(position) from tracker_occurrences where id = any(${ids}::bigint[])),
        (select max(number) from tracker_results where occurrence_id = any(${ids}::bigint[])))
      where id = ${pentestId}`;
}

/** Each arrives with the names of its outdated fields in `base`, and gets digests that show the same. */
async function rebaseProposals(sql: Sql, pentestId: number): Promise<void> {
  await sql`update tracker_proposals set base = '{}' where pentest_id = ${pentestId} and status <> 'pending'`;
  for (let after = 0; ; ) {
    const [next] = await sql<{ id: number; finding_id: number; request: FindingAction; base: string[] }[]>`
      select id, finding_id, request, base from tracker_proposals
      where pentest_id = ${pentestId} and status = 'pending' and id > ${after} order by id limit 1`;
    if (!next) return;
    const preview = await previewOf(sql, pentestId, next.finding_id, next.request).catch((error) => {
      throw error instanceof Refusal
        ? wrongArchive(`a proposal in it cannot be read (${error.message})`)
        : error;
    });
    const changes = next.base.map((field) => ({ field, before: crypto.randomUUID(), after: undefined }));
    const base = { ...baseOf(preview), ...baseOf({ summary: '', changes }) };
    await sql`update tracker_proposals set base = ${JSON.stringify(base)}::text::jsonb where id = ${next.id}`;
    after = next.id;
  }
}

/** Works out what follows from the loaded rows, and is never taken from an archive. */
export async function settle(sql: Sql, pentestId: number, pending: Pending, notes: string[]): Promise<void> {
  const unfinished = await endScans(sql, pentestId, pending);
  if (unfinished > 0) notes.push(`Unfinished scan tasks that were cancelled: ${unfinished}`);
  await settleFindings(sql, pentestId, pending);
  await refreshEveryScope(sql, pentestId);
  await rebaseProposals(sql, pentestId);
}

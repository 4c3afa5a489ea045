import { Refusal } from '../../../core/refusal.ts';
import type { Sql } from '../../../platform/db.ts';
import type { Editor } from '../author.ts';
import { type FindingVersion, getFindingRow } from '../row.ts';
import { type FindingEdit, PLACE_COLUMNS } from './edit.ts';
import { revise } from './revise.ts';

export function deleteFinding(
  sql: Sql,
  editor: Editor,
  id: number,
  into?: { id: number; ref: string },
): Promise<boolean> {
  const detail = into ? `Merged into ${into.ref}` : 'Deleted';
  return revise(
    sql,
    editor,
    id,
    { action: 'delete', detail },
    () =>
      sql`update tracker_findings set deleted_at = clock_timestamp(), merged_into = ${into?.id ?? null} where id = ${id}`,
  );
}

/** Takes a merged finding's results out of the places of its target that nobody has decided on. */
async function takeBackResults(edit: FindingEdit, fromId: number): Promise<void> {
  const { sql, finding } = edit;
  await sql`
    delete from tracker_results
    where occurrence_id = any(array(
        select id from tracker_occurrences where finding_id = ${finding.id} and state in ('proposed', 'removed')))
      and number in (select number from tracker_results where occurrence_id = any(array(
        select id from tracker_occurrences where finding_id = ${fromId})))`;
  await edit.setPlaces(
    sql`state = 'proposed' and not by_hand and not exists (select from tracker_results where occurrence_id = o.id)`,
    sql`state = 'removed'`,
  );
}

/** A merged finding gets its rules and attachments back. */
export async function undeleteFinding(sql: Sql, editor: Editor, id: number): Promise<void> {
  const { ref, deleted_at, merged_into, pentest_id } = await getFindingRow(sql, id);
  if (deleted_at === null) throw new Refusal('conflict', `Finding ${ref} is not deleted`);
  await revise(sql, editor, id, { action: 'undelete', detail: 'Brought back' }, async () => {
    await sql`update tracker_findings set deleted_at = null, merged_into = null where id = ${id}`;
    await sql`update tracker_finding_rules set finding_id = ${id} where pentest_id = ${pentest_id} and origin_id = ${id}`;
    await sql`
      update tracker_attachments set finding_id = ${id}, merged_from = null
      where pentest_id = ${pentest_id} and merged_from = ${id}`;
  });
  if (merged_into === null) return;
  await revise(sql, editor, merged_into, { action: 'merge', detail: `Split off ${ref}` }, (edit) =>
    takeBackResults(edit, id),
  );
}

/** Sets each place to what it was before the first revision, from this one on, that changed it. */
async function restorePlaces(edit: FindingEdit, revisionId: number): Promise<void> {
  const { sql, finding } = edit;
  const earlier = sql`(
    select distinct on (occurrence_id) occurrence_id, before from tracker_revision_places
    where revision_id = any(array(
      select id from tracker_revisions where finding_id = ${finding.id} and id >= ${revisionId} and id < ${edit.revisionId}))
    order by occurrence_id, revision_id) earlier`;
  await edit.remember(sql`id in (select occurrence_id from ${earlier})`);
  const columns = PLACE_COLUMNS.filter((column) => column !== 'location');
  await sql`
    update tracker_occurrences o set (${sql(columns)}) = (
      select ${sql(columns)} from jsonb_populate_record(null::tracker_occurrences, before))
    from ${earlier} where o.id = occurrence_id`;
  // The place that stood for the affected asset may have been given a location since.
  await sql`
    update tracker_occurrences set location = null
    where id = (select min(occurrence_id) from ${earlier} where before ->> 'location' is null and before ->> 'state' <> 'removed')
      and not exists (select from tracker_occurrences where finding_id = ${finding.id} and location is null)`;
}

/** Returns a finding to the version before a revision. That is a revision too, so it can be taken back. */
export async function restoreRevision(
  sql: Sql,
  editor: Editor,
  id: number,
  revisionId: number,
): Promise<void> {
  if ((await getFindingRow(sql, id)).deleted_at !== null) await undeleteFinding(sql, editor, id);
  const [{ version }] = await sql<
    [{ version: FindingVersion }]
  >`select version from tracker_revisions where id = ${revisionId}`;
  const merged = await sql<{ id: number }[]>`
    select id from tracker_findings where merged_into = ${id} and id in (
      select unnest(merged) from tracker_revisions where finding_id = ${id} and id >= ${revisionId})
    order by id`;
  await revise(sql, editor, id, { action: 'restore' }, async (edit) => {
    // A restored version must be approved again.
    const { review, ...fields } = version;
    await edit.set(fields);
    await restorePlaces(edit, revisionId);
  });
  for (const finding of merged) await undeleteFinding(sql, editor, finding.id);
}

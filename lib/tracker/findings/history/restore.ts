import { Refusal } from '../../../core/refusal.ts';
import type { Fragment, Sql } from '../../../platform/db.ts';
import { orgOf } from '../../fields/definitions.ts';
import { changesBackTo } from '../../fields/earlier.ts';
import { withChanges } from '../../fields/values.ts';
import { dropDeadReferences } from '../attachment-changes.ts';
import type { Editor } from '../author.ts';
import { type FindingRow, type FindingVersion, getFindingRow } from '../row.ts';
import { type FindingEdit, PLACE_COLUMNS } from './edit.ts';
import { hasUnmaskedPiece, maskEverything } from './masks.ts';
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

/** `earlier` is a table of that name, with each place's `occurrence_id` and its snapshot `before`. */
async function revertPlaces(edit: FindingEdit, earlier: Fragment): Promise<void> {
  const { sql } = edit;
  await edit.remember(sql`id in (select occurrence_id from ${earlier})`);
  // Going back unmasks nothing.
  const columns = PLACE_COLUMNS.filter((column) => column !== 'location' && column !== 'unmasked_md5');
  await sql`
    update tracker_occurrences o set (${sql(columns)}) = (
      select ${sql(columns)} from jsonb_populate_record(null::tracker_occurrences, before))
    from ${earlier} where o.id = occurrence_id`;
}

/** Reverts the places that only this source gave the target, unless someone or a scan has touched them since. */
async function takeBackPlaces(edit: FindingEdit, source: FindingRow): Promise<number[]> {
  const { sql, finding } = edit;
  const placesOf = (chosen: Fragment): Fragment => sql`
    select coalesce(location, affected_asset) from tracker_findings f join tracker_occurrences on finding_id = f.id
    where ${chosen} and state <> 'removed' and coalesce(location, affected_asset) is not null`;
  const rows = await sql<{ occurrence_id: number }[]>`
    with merge as (
      select id, created_at from tracker_revisions where finding_id = ${finding.id} and ${source.id} = any(merged)
      order by id desc limit 1)
    select occurrence_id, before from merge join tracker_revision_places p on revision_id = merge.id
      join tracker_occurrences o on o.id = occurrence_id
    where location in (${placesOf(sql`f.id = ${source.id}`)})
      and location not in (${placesOf(sql`merged_into = ${finding.id}`)})
      and not exists (select from tracker_revision_places where occurrence_id = o.id and revision_id > merge.id)
      and not exists (select from tracker_results where occurrence_id = o.id and imported_at > merge.created_at)`;
  await revertPlaces(
    edit,
    sql`json_to_recordset(${JSON.stringify(rows)}::text::json) as earlier (occurrence_id bigint, before jsonb)`,
  );
  return rows.map(({ occurrence_id }) => occurrence_id);
}

/** Takes a merged finding's places and results out of its target, where nobody has decided on them since. */
async function splitOff(edit: FindingEdit, source: FindingRow): Promise<void> {
  const { sql, finding } = edit;
  const reverted = await takeBackPlaces(edit, source);
  await sql`
    delete from tracker_results
    where occurrence_id = any(${reverted}::bigint[] || array(
        select id from tracker_occurrences where finding_id = ${finding.id} and state in ('proposed', 'removed')))
      and number in (select number from tracker_results where occurrence_id = any(array(
        select id from tracker_occurrences where finding_id = ${source.id})))`;
  await edit.setPlaces(
    sql`state = 'proposed' and not by_hand and not exists (select from tracker_results where occurrence_id = o.id)`,
    sql`state = 'removed'`,
  );
}

/** A merged finding gets its rules and attachments back. */
export async function undeleteFinding(sql: Sql, editor: Editor, id: number): Promise<void> {
  const source = await getFindingRow(sql, id);
  const { ref, deleted_at, merged_into, pentest_id } = source;
  if (deleted_at === null) throw new Refusal('conflict', `Finding ${ref} is not deleted`);
  await revise(sql, editor, id, { action: 'undelete', detail: 'Brought back' }, async (edit) => {
    await sql`update tracker_findings set deleted_at = null, merged_into = null where id = ${id}`;
    await sql`update tracker_finding_rules set finding_id = ${id} where pentest_id = ${pentest_id} and origin_id = ${id}`;
    await sql`
      update tracker_attachments set finding_id = ${id}, merged_from = null
      where pentest_id = ${pentest_id} and merged_from = ${id}`;
    await maskEverything(edit);
  });
  if (merged_into === null) return;
  await revise(sql, editor, merged_into, { action: 'merge', detail: `Split off ${ref}` }, (edit) =>
    splitOff(edit, source),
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
  await revertPlaces(edit, earlier);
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
  const { deleted_at, pentest_id, fields: values } = await getFindingRow(sql, id);
  if (deleted_at !== null) await undeleteFinding(sql, editor, id);
  const [{ version }] = await sql<
    [{ version: FindingVersion }]
  >`select version from tracker_revisions where id = ${revisionId}`;
  const merged = await sql<{ id: number }[]>`
    select id from tracker_findings where merged_into = ${id} and id in (
      select unnest(merged) from tracker_revisions where finding_id = ${id} and id >= ${revisionId})
    order by id`;
  const { changes, unfit } = await changesBackTo(sql, orgOf(sql, pentest_id), values, version.fields);
  const remarks = [
    (await hasUnmaskedPiece(sql, id)) && 'Restored, with all secrets masked',
    unfit.length > 0 && `Not restored, since its definition has changed: ${unfit.join(', ')}`,
  ];
  const detail = remarks.filter(Boolean).join('. ') || undefined;
  await revise(sql, editor, id, { action: 'restore', detail }, async (edit) => {
    // A restored version must be approved again.
    const { review, ...fields } = version;
    await edit.set({ ...fields, fields: withChanges(edit.finding.fields, changes) });
    await restorePlaces(edit, revisionId);
    await dropDeadReferences(edit);
    await maskEverything(edit);
  });
  for (const finding of merged) await undeleteFinding(sql, editor, finding.id);
}

import { Refusal } from '../../../core/refusal.ts';
import type { Sql } from '../../../platform/db.ts';
import { orgOf } from '../../fields/definitions.ts';
import { changesBackTo } from '../../fields/earlier.ts';
import { withChanges } from '../../fields/values.ts';
import { dropDeadReferences } from '../attachment-changes.ts';
import type { Editor } from '../author.ts';
import { type FindingVersion, getFindingRow } from '../row.ts';
import { restorePlaces, splitOff } from './earlier-places.ts';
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

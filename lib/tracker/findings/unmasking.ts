// A person's choice to print one piece of a finding with its secrets. Each is a revision, so it ends an approval.
import { Refusal } from '../../core/refusal.ts';
import type { Sql } from '../../platform/db.ts';
import { getAttachment } from './attachments.ts';
import type { Editor } from './author.ts';
import { revise } from './history/revise.ts';
import { evidenceOf } from './place-conditions.ts';
import { isEvidenceUnmasked, isReproductionUnmasked } from './printing/conditions.ts';

export interface MaskingChange {
  sql: Sql;
  editor: Editor;
  findingId: number;
  unmasked: boolean;
}

interface Current {
  digest: string | null;
  unmasked: boolean;
}

function detailOf(unmasked: boolean, piece: string): string {
  return unmasked ? `Unmasked the secrets in ${piece}` : `Masked the secrets in ${piece} again`;
}

/** The digest to keep. */
function digestFor({ unmasked }: MaskingChange, { digest }: Current, piece: string): string | null {
  if (unmasked && digest === null)
    throw new Refusal('conflict', `There is nothing to unmask: ${piece} is empty`);
  return unmasked ? digest : null;
}

export async function setReproductionMasking(change: MaskingChange): Promise<void> {
  const { sql, editor, findingId, unmasked } = change;
  const [current] = await sql<[Current]>`
    select md5(nullif(reproduction, '')) as digest, ${isReproductionUnmasked(sql)} as unmasked
    from tracker_findings f where id = ${findingId}`;
  if (current.unmasked === unmasked) return;
  const digest = digestFor(change, current, 'the reproduction');
  await revise(
    sql,
    editor,
    findingId,
    { action: 'edit', detail: detailOf(unmasked, 'the steps to reproduce') },
    () => sql`update tracker_findings set unmasked_reproduction_md5 = ${digest} where id = ${findingId}`,
  );
}

export async function setPlaceMasking(change: MaskingChange, id: number): Promise<void> {
  const { sql, editor, findingId, unmasked } = change;
  const [current] = await sql<[Current]>`
    select md5(${evidenceOf(sql)}) as digest, ${isEvidenceUnmasked(sql)} as unmasked
    from tracker_occurrences o where id = ${id}`;
  if (current.unmasked === unmasked) return;
  const digest = digestFor(change, current, "the place's evidence");
  await revise(sql, editor, findingId, { action: 'occurrences' }, (edit) =>
    edit.setPlaces(sql`o.id = ${id}`, sql`unmasked_md5 = ${digest}`),
  );
}

export async function setAttachmentMasking(change: MaskingChange, id: number): Promise<void> {
  const { sql, editor, findingId, unmasked } = change;
  const current = await getAttachment(sql, findingId, id);
  if (current.unmasked === unmasked) return;
  await revise(
    sql,
    editor,
    findingId,
    { action: 'attachments', detail: detailOf(unmasked, current.name) },
    () => sql`update tracker_attachments set unmasked = ${unmasked} where id = ${id}`,
  );
}

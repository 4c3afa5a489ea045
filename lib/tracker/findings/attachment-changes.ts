import { referencedIds, withCaption, withoutReferences } from '../../formats/markdown/references.ts';
import type { Sql } from '../../platform/db.ts';
import { withTexts } from '../fields/values.ts';
import { MARKDOWN_FIELDS } from '../vocabularies.ts';
import { type AttachmentChange, getAttachment } from './attachments.ts';
import type { Editor } from './author.ts';
import type { FindingEdit } from './history/edit.ts';
import { revise } from './history/revise.ts';
import { getFindingRow } from './row.ts';
import { shownInFields, writtenTexts } from './shown-attachments.ts';
import { claimUpload } from './uploads.ts';

/** Changes each text that refers to the attachment: the write-up, and what people wrote as places' evidence. */
async function rewrite(edit: FindingEdit, id: number, change: (text: string) => string): Promise<void> {
  const { sql, finding } = edit;
  await edit.set({
    ...Object.fromEntries(MARKDOWN_FIELDS.map((name) => [name, finding[name] && change(finding[name])])),
    fields: withTexts(finding.fields, change),
  });
  const places = await sql<{ id: number; own_evidence: string }[]>`
    select id, own_evidence from tracker_occurrences
    where finding_id = ${finding.id} and strpos(own_evidence, ${`attachment:${id}`}) > 0`;
  for (const place of places)
    await edit.setPlaces(sql`o.id = ${place.id}`, sql`own_evidence = ${change(place.own_evidence)}`);
}

/** An earlier version may show attachments that have since been deleted for good. */
export async function dropDeadReferences(edit: FindingEdit): Promise<void> {
  const { sql, finding } = edit;
  const shown = [...(await writtenTexts(sql, finding)).flatMap(referencedIds), ...shownInFields(finding)];
  const dead = await sql<{ id: number }[]>`
    select unnest(${shown}::bigint[]) as id
    except select id from tracker_attachments where pentest_id = ${finding.pentest_id}`;
  for (const { id } of dead) await rewrite(edit, id, (text) => withoutReferences(text, id));
}

/** Says whether anything changed. */
export async function setCaption(
  sql: Sql,
  editor: Editor,
  findingId: number,
  id: number,
  caption: string | null,
): Promise<boolean> {
  const before = await getAttachment(sql, findingId, id);
  if (before.caption === caption) return false;
  const detail = `Changed the caption of ${before.name}${before.caption ? `, which was: ${before.caption}` : ''}`;
  return revise(sql, editor, findingId, { action: 'attachments', detail }, async (edit) => {
    await sql`update tracker_attachments set caption = ${caption} where id = ${id}`;
    if (caption) await rewrite(edit, id, (text) => withCaption(text, before, caption));
  });
}

export async function deleteAttachment(
  sql: Sql,
  editor: Editor,
  findingId: number,
  id: number,
): Promise<boolean> {
  const { name } = await getAttachment(sql, findingId, id);
  return revise(
    sql,
    editor,
    findingId,
    { action: 'attachments', detail: `Deleted ${name}` },
    async (edit) => {
      await sql`delete from tracker_attachments where id = ${id}`;
      await rewrite(edit, id, (text) => withoutReferences(text, id));
    },
  );
}

/** Sending the same list again changes nothing more. */
export async function changeAttachments(
  sql: Sql,
  editor: Editor,
  findingId: number,
  changes: AttachmentChange[],
): Promise<void> {
  for (const change of changes) {
    const { id, caption } = change;
    const [attached] =
      await sql`select from tracker_attachments where id = ${id} and finding_id = ${findingId}`;
    if (change.delete) {
      if (attached) await deleteAttachment(sql, editor, findingId, id);
    } else if (!attached) {
      const name = await claimUpload(sql, editor.author, await getFindingRow(sql, findingId), change);
      await revise(
        sql,
        editor,
        findingId,
        { action: 'attachments', detail: `Attached ${name}` },
        async () => {},
      );
    } else if (caption !== undefined) await setCaption(sql, editor, findingId, id, caption);
  }
}

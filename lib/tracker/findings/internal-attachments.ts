import { quote, Refusal } from '../../core/refusal.ts';
import type { Sql } from '../../platform/db.ts';
import { internalAttachments, readInternalFields } from '../fields/internal.ts';
import type { FindingRow } from './row.ts';
import { shownInFields, writtenTexts } from './shown-attachments.ts';

/** The attachments that only the finding's unprinted fields show. */
export async function internalAttachmentsOf(sql: Sql, finding: FindingRow): Promise<number[]> {
  if (shownInFields(finding).length === 0) return [];
  const texts = await writtenTexts(sql, finding);
  return [...internalAttachments(await readInternalFields(sql, finding.pentest_id), finding.fields, texts)];
}

/** Refuses a change that leaves such an attachment in no text, since it would then print under Evidence. */
export async function requireNoneExposed(sql: Sql, before: FindingRow, after: FindingRow): Promise<void> {
  if (before.fields === after.fields) return;
  const stillShown = new Set(shownInFields(after));
  const internal = await internalAttachmentsOf(sql, { ...after, fields: before.fields });
  const [exposed] = await sql<{ name: string }[]>`
    select name from tracker_attachments
    where id = any(${internal.filter((id) => !stillShown.has(id))}::bigint[]) and finding_id = ${after.id}
    order by id limit 1`;
  if (!exposed) return;
  throw new Refusal(
    'conflict',
    `Only a field that is not printed shows ${quote(exposed.name)}, so without that the client would read it as evidence of ${after.ref}. Delete the attachment too, or show it in a text that is printed`,
  );
}

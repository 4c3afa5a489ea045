// A picture that is pasted into a custom field becomes an attachment, and must stay as private as that field.
import { COSTLY_ROWS_PER_BATCH, inBatches } from '../../db/batches.ts';
import { referencedIds } from '../../formats/markdown/references.ts';
import type { Sql } from '../../platform/db.ts';
import type { FieldValues } from '../operations/fields.ts';
import { isInUse } from '../operations/template-in-use.ts';
import { MARKDOWN_FIELDS } from '../vocabularies.ts';
import type { Held } from './held.ts';

/** The names of the findings' fields that neither the standard layout nor the engagement's template prints. */
export async function readInternalFields(sql: Sql, pentestId: number): Promise<Set<string>> {
  const rows = await sql<{ name: string }[]>`
    select f.name from tracker_pentests p join tracker_custom_fields f using (org_id)
    where p.id = ${pentestId} and f.applies_to = 'finding' and not f.in_report and not exists (
      select from tracker_report_templates t where ${isInUse(sql)} and 'fields.' || f.name = any(t.placeholders))`;
  return new Set(rows.map(({ name }) => name));
}

/** The ids of the attachments that an internal field shows, and no printed field or text does. */
export function internalAttachments(
  internalFields: Set<string>,
  fields: FieldValues,
  printedTexts: (string | null)[],
): Set<number> {
  const idsIn = (isInternal: boolean): number[] =>
    Object.entries(fields).flatMap(([name, value]) =>
      internalFields.has(name) === isInternal ? referencedIds(String(value)) : [],
    );
  const internal = new Set(idsIn(true));
  if (internal.size === 0) return internal;
  for (const id of [...idsIn(false), ...printedTexts.flatMap((text) => referencedIds(text ?? ''))])
    internal.delete(id);
  return internal;
}

/** Call once the values are gone from an unprinted field. Left in no text, their attachments would print. */
export async function deleteAttachmentsOf(sql: Sql, replaced: Held[]): Promise<void> {
  const shown = replaced
    .filter(({ store }) => store.table === 'tracker_findings')
    .flatMap(({ value, ids }) =>
      referencedIds(String(value)).flatMap((id) => ids.map((finding_id) => ({ id, finding_id }))),
    );
  const reference = sql`('attachment:' || a.id || '\\M')`;
  for (const batch of inBatches(shown, COSTLY_ROWS_PER_BATCH))
    await sql`
      delete from tracker_attachments a
      using json_to_recordset(${JSON.stringify(batch)}::text::json) as shown (id bigint, finding_id bigint), tracker_findings f
      where (a.id, a.finding_id) = (shown.id, shown.finding_id) and f.id = a.finding_id
        and concat_ws(' ', ${sql([...MARKDOWN_FIELDS])}, fields) !~ ${reference}
        and not exists (select from tracker_occurrences where finding_id = f.id and own_evidence ~ ${reference})`;
}

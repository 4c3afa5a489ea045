// A picture that is pasted into a custom field becomes an attachment, and must stay as private as that field.
import { referencedIds } from '../../formats/markdown/references.ts';
import type { Sql } from '../../platform/db.ts';
import type { FieldValues } from '../operations/fields.ts';
import { isInUse } from '../operations/template-in-use.ts';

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

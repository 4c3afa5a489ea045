// Where a finding's texts show attachments.
import { referencedIds } from '../../formats/markdown/references.ts';
import type { Sql } from '../../platform/db.ts';
import { MARKDOWN_FIELDS } from '../vocabularies.ts';
import type { FindingRow } from './row.ts';

export function shownInFields({ fields }: FindingRow): number[] {
  return Object.values(fields).flatMap((value) => referencedIds(String(value)));
}

/** The write-up, and what people wrote as places' evidence where that shows an attachment. */
export async function writtenTexts(sql: Sql, finding: FindingRow): Promise<string[]> {
  const places = await sql<{ own_evidence: string }[]>`
    select own_evidence from tracker_occurrences where finding_id = ${finding.id} and own_evidence like '%attachment:%'`;
  return [
    ...MARKDOWN_FIELDS.map((name) => finding[name] ?? ''),
    ...places.map((place) => place.own_evidence),
  ];
}

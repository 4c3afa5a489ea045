// When a person's choice to unmask a piece ends.
import type { Sql } from '../../../platform/db.ts';
import { isEvidenceUnmasked, isReproductionUnmasked } from '../printing/conditions.ts';
import type { FindingEdit } from './edit.ts';

/** New text is masked in any case. This keeps it so if the earlier text returns. */
export async function maskChangedTexts(edit: FindingEdit): Promise<void> {
  const { sql, finding } = edit;
  await edit.setPlaces(
    sql`unmasked_md5 is not null and not ${isEvidenceUnmasked(sql)}`,
    sql`unmasked_md5 = null`,
  );
  await sql`
    update tracker_findings f set unmasked_reproduction_md5 = null
    where id = ${finding.id} and unmasked_reproduction_md5 is not null and not ${isReproductionUnmasked(sql)}`;
}

export async function hasUnmaskedPiece(sql: Sql, findingId: number): Promise<boolean> {
  const [finding] = await sql`
    select from tracker_findings f where id = ${findingId} and (${isReproductionUnmasked(sql)}
      or exists (select from tracker_attachments where finding_id = f.id and unmasked)
      or exists (select from tracker_occurrences o where finding_id = f.id and ${isEvidenceUnmasked(sql)}))`;
  return finding !== undefined;
}

/** For whatever returns from the past, since a person may have masked it in the meantime. */
export async function maskEverything(edit: FindingEdit): Promise<void> {
  const { sql, finding } = edit;
  await edit.setPlaces(sql`unmasked_md5 is not null`, sql`unmasked_md5 = null`);
  await sql`update tracker_findings set unmasked_reproduction_md5 = null where id = ${finding.id}`;
  await sql`update tracker_attachments set unmasked = false where finding_id = ${finding.id} and unmasked`;
}

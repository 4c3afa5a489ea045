import type { Sql } from '../../../platform/db.ts';
import { type Editor, userIdsOf } from '../author.ts';
import { requireNoneExposed } from '../internal-attachments.ts';
import { type FindingRow, getFindingRow, pickFields, VERSIONED, type VersionedField } from '../row.ts';
import { updateDerivedFields } from './derived-fields.ts';
import { FindingEdit } from './edit.ts';
import { maskChangedTexts } from './masks.ts';
import type { Revision } from './schemas.ts';

/** These are not in the client's report. */
const HOUSEKEEPING: VersionedField[] = ['review', 'assignee'];
/** Changing these is triage, and does not count as writing the finding. */
const DECISIONS: VersionedField[] = ['review', 'status', 'retest_result'];

export interface RevisionCause {
  action: Revision['action'];
  /** What happened, where fields and places do not show it. With it the revision is always kept. */
  detail?: string;
  /** The findings that were merged into this one. */
  merged?: number[];
  import_id?: number;
}

export function changedFields(before: FindingRow, after: FindingRow): VersionedField[] {
  return VERSIONED.filter((field) => before[field] !== after[field]);
}

/** Whether a revision ends an approval. An import only proposes, so it takes no finding out of the report. */
export function countsAsEdit(
  { action, detail }: RevisionCause,
  fields: VersionedField[],
  changesDeliveredPlace: boolean,
): boolean {
  if (['import', 'delete', 'undelete'].includes(action)) return false;
  return (
    detail !== undefined || changesDeliveredPlace || fields.some((field) => !HOUSEKEEPING.includes(field))
  );
}

/** Marks the fields that a person typed as theirs, so that no import overwrites them and no undo deletes the finding. */
function ownership(finding: FindingRow, typed: VersionedField[]): Partial<FindingRow> {
  if (typed.every((field) => DECISIONS.includes(field))) return {};
  const taken: VersionedField[] = typed.map((field) => (field === 'cvss_vector' ? 'severity' : field));
  return { written: true, scanner_fields: finding.scanner_fields.filter((field) => !taken.includes(field)) };
}

/** Runs `work` as one revision of a finding, and says whether it changed anything. */
export async function revise(
  sql: Sql,
  editor: Editor,
  findingId: number,
  cause: RevisionCause,
  work: (edit: FindingEdit) => Promise<unknown>,
): Promise<boolean> {
  const { action, detail = null, merged = [], import_id = null } = cause;
  const before = await getFindingRow(sql, findingId);
  const [{ id }] = await sql<[{ id: number }]>`
    insert into tracker_revisions (
      pentest_id, finding_id, action, detail, merged, import_id, version, user_id, username, key_id, key_name, accepted_by)
    values (${before.pentest_id}, ${findingId}, ${action}, ${detail}, ${merged}::bigint[], ${import_id},
      ${JSON.stringify(pickFields(before, VERSIONED))}::text::jsonb, ${editor.author.user_id}, ${editor.author.username},
      ${editor.author.key_id}, ${editor.author.key_name}, ${editor.acceptedBy?.username ?? null})
    returning id`;
  const edit = new FindingEdit(sql, id, before);
  await work(edit);
  await requireNoneExposed(sql, before, edit.finding);
  if (action === 'edit') await edit.set(ownership(edit.finding, changedFields(before, edit.finding)));
  await updateDerivedFields(edit);
  await maskChangedTexts(edit);

  const fields = changedFields(before, edit.finding);
  if (fields.length === 0 && edit.changedPlaces.size === 0 && detail === null) {
    await sql`delete from tracker_revisions where id = ${id}`;
    return false;
  }
  const isEdit = countsAsEdit(cause, fields, [...edit.changedPlaces.values()].includes(true));
  if (isEdit && edit.finding.review === 'approved')
    await edit.set({ review: 'in_review', approved_by: null });
  const changed = pickFields(edit.finding, changedFields(before, edit.finding));
  await sql`
    with revision as (update tracker_revisions set changed = ${JSON.stringify(changed)}::text::jsonb where id = ${id})
    update tracker_findings set updated_at = clock_timestamp(),
      updated_by = ${editor.author.username}, updated_by_key = ${editor.author.key_name},
      editors = ${isEdit ? sql`${userIdsOf(editor)}::bigint[]` : sql`editors`}
    where id = ${findingId}`;
  return true;
}

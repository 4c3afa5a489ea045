import type { Sql } from '../../platform/db.ts';
import { deleteAttachment, setCaption } from './attachment-changes.ts';
import { addAttachment, type StagedAttachment } from './attachments.ts';
import type { Editor } from './author.ts';
import { deleteFinding } from './history/restore.ts';
import { revise } from './history/revise.ts';
import { mergeFindings } from './merge.ts';
import { changeOccurrences } from './occurrences/deciding.ts';
import type { OccurrenceChanges } from './occurrences/schemas.ts';
import type { FindingRow } from './row.ts';
import type { FindingChanges } from './schemas.ts';
import { updateFinding } from './service.ts';

/** A requested change to one finding. It is plain JSON, so that it can be kept as a proposal. */
export type FindingAction =
  | { kind: 'edit'; changes: FindingChanges }
  | { kind: 'delete' }
  | { kind: 'merge'; from: number[] }
  | { kind: 'occurrences'; ids: number[]; changes: OccurrenceChanges }
  | { kind: 'attach'; file: StagedAttachment }
  | { kind: 'caption'; attachment_id: number; caption: string | null }
  | { kind: 'detach'; attachment_id: number };

/** Says whether anything changed. */
export async function perform(
  sql: Sql,
  editor: Editor,
  finding: FindingRow,
  action: FindingAction,
): Promise<boolean> {
  switch (action.kind) {
    case 'edit':
      return updateFinding(sql, editor, finding.id, action.changes);
    case 'delete':
      return deleteFinding(sql, editor, finding.id);
    case 'merge':
      return mergeFindings(sql, editor, finding, action.from);
    case 'occurrences':
      return revise(sql, editor, finding.id, { action: 'occurrences' }, (edit) =>
        changeOccurrences(edit, action.ids, action.changes),
      );
    case 'attach':
      return revise(
        sql,
        editor,
        finding.id,
        { action: 'attachments', detail: `Attached ${action.file.name}` },
        () => addAttachment(sql, editor.author, finding, action.file),
      );
    case 'caption':
      return setCaption(sql, editor, finding.id, action.attachment_id, action.caption);
    case 'detach':
      return deleteAttachment(sql, editor, finding.id, action.attachment_id);
  }
}

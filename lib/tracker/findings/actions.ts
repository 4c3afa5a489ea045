import type { Sql } from '../../platform/db.ts';
import {
  addAttachment,
  deleteAttachment,
  getAttachment,
  type StagedAttachment,
  setCaption,
} from './attachments.ts';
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
  const onAttachments = (detail: string, work: () => Promise<unknown>): Promise<boolean> =>
    revise(sql, editor, finding.id, { action: 'attachments', detail }, work);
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
      return onAttachments(`Attached ${action.file.name}`, () =>
        addAttachment(sql, editor.author, finding, action.file),
      );
    case 'caption': {
      const { id, name, caption } = await getAttachment(sql, finding.id, action.attachment_id);
      if (caption === action.caption) return false;
      const detail = `Changed the caption of ${name}${caption ? `, which was: ${caption}` : ''}`;
      return onAttachments(detail, () => setCaption(sql, id, action.caption));
    }
    case 'detach': {
      const { id, name } = await getAttachment(sql, finding.id, action.attachment_id);
      return onAttachments(`Deleted ${name}`, () => deleteAttachment(sql, id));
    }
  }
}

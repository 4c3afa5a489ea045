import type { FieldChange, Revision } from '../../../../../tracker/findings/history/schemas.ts';
import { publishes } from '../statuses.ts';

const ACTIONS: Record<Revision['action'], string> = {
  edit: 'Edited',
  occurrences: 'Changed places',
  attachments: 'Changed attachments',
  merge: 'Merged',
  delete: 'Deleted',
  undelete: 'Brought back',
  restore: 'Restored an earlier version',
  import: 'Imported',
  undo: 'Undid an import',
};

function ofStatus({ before, after }: FieldChange): string {
  if (publishes(before, after)) return before === 'draft' ? 'accepted' : 'reopened';
  return after === 'false_positive' ? 'dismissed' : 'changed the status';
}

function ofReview({ before, after }: FieldChange, isAlone: boolean): string | undefined {
  if (after === 'approved') return 'approved';
  if (after === 'writing') return 'sent back';
  if (before !== 'approved') return 'asked for review';
  // Any other change ends an approval automatically.
  return isAlone ? 'withdrew the approval' : undefined;
}

/** Names a revision. The server records status and review decisions as edits, so these are told apart here. */
export function headlineOf({ action, detail, changes, places_total }: Revision): string {
  if (detail || action !== 'edit') return detail ?? ACTIONS[action];
  const [status, review, result] = ['status', 'review', 'retest_result'].map((name) =>
    changes.find(({ field }) => field === name),
  );
  const wrote = changes.some((change) => ![status, review, result].includes(change));
  const actions = [
    wrote && 'edited',
    result ? 'recorded a result' : status && ofStatus(status),
    review && ofReview(review, changes.length === 1 && places_total === 0),
  ].filter(Boolean);
  return actions.join(' and ').replace(/^./, (first) => first.toUpperCase()) || ACTIONS.edit;
}

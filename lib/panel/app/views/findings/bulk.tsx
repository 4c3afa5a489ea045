import { Merge, Pencil } from 'lucide-preact';
import type { JSX } from 'preact';
import { findingStatuses, reviewStates } from '../../../../tracker/vocabularies.ts';
import { usePentest } from '../../data/session.ts';
import { DeleteButton, DialogButton, FormDialog } from '../../ui/dialog.tsx';
import { Checkbox, SelectField, TextField } from '../../ui/fields.tsx';
import type { Entries } from '../../ui/form.tsx';
import { plural } from '../../ui/format.ts';
import { ChangedSinceSelected, SelectionBar } from '../../ui/select-box.tsx';
import type { Selection } from '../../ui/selection.ts';
import { worstFirst } from './filters.ts';
import { MergeDialog } from './merge.tsx';
import { type BulkChanges, changeListed, type Finding } from './versions.ts';

const UNCHANGED = ['', 'Leave as it is'] as const;

function changesIn(entries: Entries): BulkChanges {
  const chosen = ['status', 'severity', 'review', 'assignee'].filter((name) => entries.optional(name));
  const changes = Object.fromEntries(chosen.map((name) => [name, entries.optional(name)]));
  if (entries.checked('unassign')) return { ...changes, assignee: null };
  if (chosen.length === 0) throw new Error('Choose something to change.');
  return changes;
}

export function BulkBar({ selection }: { selection: Selection<Finding> }): JSX.Element {
  const pentest_id = usePentest().id;
  const { items, clear } = selection;
  const what = plural(items.length, 'finding');
  async function send(changes: BulkChanges): Promise<void> {
    await changeListed(pentest_id, items, changes);
    clear();
  }
  const changeDialog = (close: () => void): JSX.Element => (
    <FormDialog
      title={`Change ${what}`}
      submit="Change"
      onClose={close}
      onSubmit={(entries) => send(changesIn(entries))}
    >
      <SelectField
        label="Status"
        name="status"
        choices={[UNCHANGED, ...findingStatuses]}
        hint={
          items.some(({ status }) => status === 'draft') &&
          'Accepting a draft confirms its places that are not out of scope, with their evidence.'
        }
      />
      <div class="fields">
        <SelectField label="Severity" name="severity" choices={[UNCHANGED, ...worstFirst]} />
        <SelectField label="Review" name="review" choices={[UNCHANGED, ...reviewStates]} />
      </div>
      <TextField label="Assignee" name="assignee" placeholder={UNCHANGED[1]} />
      <Checkbox label="Assign to nobody" name="unassign" />
    </FormDialog>
  );
  return (
    <SelectionBar count={items.length} onClear={clear}>
      <ChangedSinceSelected selection={selection} nameOf={({ ref }) => ref} />
      <DialogButton icon={Pencil} dialog={changeDialog}>
        Change
      </DialogButton>
      {items.length > 1 && (
        <DialogButton
          icon={Merge}
          dialog={(close) => <MergeDialog findings={items} onMerged={clear} onClose={close} />}
        >
          Merge
        </DialogButton>
      )}
      <DeleteButton
        what={what}
        consequence="You can bring a finding back, with its places and evidence, from Deleted in this list."
        action={() => send({ delete: true })}
      >
        Delete
      </DeleteButton>
    </SelectionBar>
  );
}

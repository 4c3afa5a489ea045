import type { ComponentChildren, JSX } from 'preact';
import type { Occurrence } from '../../../../../tracker/findings/occurrences/schemas.ts';
import { ActionButton } from '../../../ui/button.tsx';
import { DialogButton } from '../../../ui/dialog.tsx';
import { plural } from '../../../ui/format.ts';
import { SelectionBar } from '../../../ui/select-box.tsx';
import { Badge } from '../../../ui/status.tsx';
import type { ChangePlaces } from './decisions.ts';
import { NoteDialog } from './note-dialog.tsx';
import { PrintingSelect } from './printing.tsx';

interface BarProps {
  places: Occurrence[];
  change: ChangePlaces;
  onClear(): void;
  children: ComponentChildren;
}

export function PlacesBar({ places, change, onClear, children }: BarProps): JSX.Element {
  const withLater = places.filter(({ later_evidence }) => later_evidence !== null);
  const outOfScope = places.filter(({ out_of_scope }) => out_of_scope).length;
  const inDraft = places.every(({ finding_status }) => finding_status === 'draft');
  async function confirmWithLaterEvidence(): Promise<void> {
    await change(withLater, { state: 'confirmed', later_evidence: 'accept' });
    // A separate call, because `later_evidence: 'accept'` would discard a person's edits to these places' evidence.
    const others = places.filter(({ later_evidence }) => later_evidence === null);
    if (others.length > 0) await change(others, { state: 'confirmed' });
  }
  const thenClear: ChangePlaces = (...request) => change(...request).then(onClear);
  return (
    <SelectionBar count={places.length} onClear={onClear}>
      {outOfScope > 0 && <Badge tone="bad">{plural(outOfScope, 'is', 'are')} out of scope</Badge>}
      {children}
      {withLater.length > 0 && (
        <ActionButton action={() => confirmWithLaterEvidence().then(onClear)}>
          Confirm, take later evidence
        </ActionButton>
      )}
      {!inDraft && (
        <ActionButton action={() => thenClear(places, { state: 'confirmed' })}>
          {withLater.length > 0 ? 'Confirm, keep accepted evidence' : 'Confirm'}
        </ActionButton>
      )}
      <ActionButton action={() => thenClear(places, { state: 'false_positive' })}>
        False positive
      </ActionButton>
      {!inDraft && (
        <ActionButton action={() => thenClear(places, { state: 'fixed' })}>Mark fixed</ActionButton>
      )}
      {withLater.length > 0 && (
        <>
          <ActionButton action={() => thenClear(withLater, { later_evidence: 'accept' })}>
            Accept later evidence
          </ActionButton>
          <ActionButton action={() => thenClear(withLater, { later_evidence: 'decline' })}>
            Decline later evidence
          </ActionButton>
        </>
      )}
      <DialogButton dialog={(close) => <NoteDialog places={places} change={thenClear} onClose={close} />}>
        {places.every(({ retest_result }) => retest_result) ? 'Record result' : 'Note'}
      </DialogButton>
      <PrintingSelect places={places} change={thenClear} />
    </SelectionBar>
  );
}

import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Occurrence } from '../../../../../tracker/findings/occurrences/schemas.ts';
import { retestResults } from '../../../../../tracker/vocabularies.ts';
import { usePentest } from '../../../data/session.ts';
import { ClientReads } from '../../../ui/client-reads.tsx';
import { FormDialog } from '../../../ui/dialog.tsx';
import { SelectField, TextArea } from '../../../ui/fields.tsx';
import type { Entries } from '../../../ui/form.tsx';
import { plural } from '../../../ui/format.ts';
import { CodeBlock } from '../../../ui/layout.tsx';
import { Word } from '../../../ui/status.tsx';
import { useConflictCheck } from './conflict.ts';
import { type ChangePlaces, nameOf } from './decisions.ts';

interface Props {
  places: Occurrence[];
  change: ChangePlaces;
  onClose(): void;
}

function audienceOf(hasResult: boolean, inRetest: boolean): JSX.Element | string {
  if (hasResult) return <ClientReads what="this note" />;
  return inRetest ? (
    <ClientReads what="it once this is a confirmed place of a finding that was carried over" />
  ) : (
    'For the team. The report does not print it.'
  );
}

/** In a retest it records the result too. */
export function NoteDialog({ places: live, change, onClose }: Props): JSX.Element {
  const [places] = useState(live);
  const { theirs, save } = useConflictCheck(change);
  const [only] = places.length === 1 ? places : [];
  const hasResult = places.every(({ retest_result }) => retest_result);
  const audience = audienceOf(hasResult, usePentest().retest_of !== null);
  function submit(entries: Entries): Promise<void> {
    const result = entries.text<NonNullable<Occurrence['retest_result']> | ''>('result');
    const note = entries.optional('note');
    return save(places, {
      ...(result && result !== only?.retest_result && { retest_result: result }),
      ...(note !== (only?.note ?? null) && { note }),
    });
  }
  return (
    <FormDialog
      title={`${hasResult ? 'Result' : 'Note'} for ${only ? nameOf(only) : plural(places.length, 'place')}`}
      submit="Save"
      onClose={onClose}
      onSubmit={submit}
    >
      {theirs && (
        <section class="field" aria-label="Their version">
          <small>
            Theirs <Word value={theirs.retest_result ?? theirs.state} />
          </small>
          <CodeBlock>{theirs.note ?? '(no note)'}</CodeBlock>
        </section>
      )}
      {hasResult && (
        <SelectField
          label="Result"
          name="result"
          choices={only ? retestResults : [['', 'Leave as it is'], ...retestResults]}
          chosen={only?.retest_result ?? ''}
        />
      )}
      <TextArea
        label="Note"
        name="note"
        rows={4}
        defaultValue={only?.note ?? ''}
        hint={only ? audience : <>{audience} It replaces their notes, unless you leave it empty.</>}
      />
    </FormDialog>
  );
}

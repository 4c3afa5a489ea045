import type { JSX } from 'preact';
import { api } from '../../data/client.ts';
import { FormDialog } from '../../ui/dialog.tsx';
import type { Entries } from '../../ui/form.tsx';
import { plural } from '../../ui/format.ts';
import { Word } from '../../ui/status.tsx';
import { isAccepted } from './statuses.ts';
import type { Finding } from './versions.ts';
import './records.css';

export const MERGE_EXPLAINED =
  'The one that you keep takes the others’ places, evidence and later imports, but not their text. Bringing one back from Deleted splits it off again.';

export function merge(finding_id: number, findings: { id: number }[]): Promise<Finding> {
  const from = findings.map(({ id }) => id).filter((id) => id !== finding_id);
  return api.call('POST /findings/{finding_id}/merge', { finding_id, body: { from } });
}

/** The findings that the others can be merged into, without taking an accepted finding out of the report. */
export function keepable<Item extends Pick<Finding, 'status'>>(findings: Item[]): Item[] {
  const accepted = findings.filter(({ status }) => isAccepted(status));
  return accepted.length > 0 ? accepted : findings.filter(({ status }) => status === 'draft');
}

interface MergeProps {
  findings: Finding[];
  onMerged(): void;
  onClose(): void;
}

export function MergeDialog({ findings, onMerged, onClose }: MergeProps): JSX.Element {
  const choices = keepable(findings).map(({ id }) => id);
  async function submit(entries: Entries): Promise<void> {
    if (choices.length === 0) throw new Error('A false positive cannot be the one to keep.');
    await merge(Number(entries.text('keep')), findings);
    onMerged();
  }
  return (
    <FormDialog
      title={`Merge ${plural(findings.length, 'finding')}`}
      submit="Merge"
      wide
      onClose={onClose}
      onSubmit={submit}
    >
      <p>{MERGE_EXPLAINED}</p>
      <fieldset class="finding-choices">
        <legend class="muted">Keep</legend>
        {findings.map(({ id, ref, title, severity, status }) => (
          <label key={id}>
            <input
              type="radio"
              name="keep"
              value={id}
              required
              disabled={!choices.includes(id)}
              defaultChecked={id === choices[0]}
            />
            <span class="grow">
              <span class="muted">{ref}</span> {title}
            </span>
            <Word value={severity} />
            <Word value={status} />
          </label>
        ))}
      </fieldset>
      {choices.length < findings.length && (
        <p class="muted">A false positive cannot be kept, nor a draft over an accepted finding.</p>
      )}
    </FormDialog>
  );
}

import type { JSX } from 'preact';
import { api } from '../../data/api.ts';
import { FormDialog } from '../../ui/dialog.tsx';
import type { Entries } from '../../ui/form.tsx';
import { plural } from '../../ui/format.ts';
import { Word } from '../../ui/status.tsx';
import type { Finding } from './versions.ts';
import './records.css';

export const MERGE_EXPLAINED =
  'The one that you keep takes the others’ places, evidence and later imports, but not their text. Bringing one back from Deleted splits it off again.';

export function merge(finding_id: number, findings: { id: number }[]): Promise<Finding> {
  const from = findings.map(({ id }) => id).filter((id) => id !== finding_id);
  return api.call('POST /findings/{finding_id}/merge', { finding_id, body: { from } });
}

interface MergeProps {
  findings: Finding[];
  onMerged(): void;
  onClose(): void;
}

export function MergeDialog({ findings, onMerged, onClose }: MergeProps): JSX.Element {
  // Merging into a draft would take an accepted finding out of the report.
  const suggested =
    findings.find(({ status }) => status !== 'draft' && status !== 'false_positive') ??
    findings.find(({ status }) => status === 'draft');
  async function submit(entries: Entries): Promise<void> {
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
            <input type="radio" name="keep" value={id} required defaultChecked={id === suggested?.id} />
            <span class="grow">
              <span class="muted">{ref}</span> {title}
            </span>
            <Word value={severity} />
            <Word value={status} />
          </label>
        ))}
      </fieldset>
    </FormDialog>
  );
}

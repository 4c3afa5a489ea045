import { StickyNote } from 'lucide-preact';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { labelOf } from '../../../../../formats/text/words.ts';
import type { Asset } from '../../../../../tracker/assets/schemas.ts';
import type { Check, CheckStatus } from '../../../../../tracker/checks/schemas.ts';
import { checkStatuses } from '../../../../../tracker/vocabularies.ts';
import { api } from '../../../data/client.ts';
import { useCanEdit } from '../../../data/session.ts';
import { engagementHref } from '../../../navigation/links.ts';
import { Options } from '../../../ui/fields.tsx';
import { SelectBox } from '../../../ui/select-box.tsx';
import type { Selection } from '../../../ui/selection.ts';
import { Badge, type Tone } from '../../../ui/status.tsx';
import { Notes, UnsavedNote } from '../notes.tsx';

const TONES: Partial<Record<CheckStatus, Tone>> = { passed: 'good', failed: 'bad', in_progress: 'accent' };

export const statusChoices: [CheckStatus, string][] = checkStatuses.map((status) => [
  status,
  labelOf(status),
]);

export function focusCheck({ id }: Pick<Check, 'id'>): void {
  document.querySelector<HTMLElement>(`#check-${id} .assets-check-title`)?.focus();
}

interface RowProps {
  asset: Asset;
  check: Check;
  selection: Selection<Check>;
  onStatus(status: CheckStatus): void;
}

export function CheckRow({
  asset: { pentest_id, value },
  check,
  selection,
  onStatus,
}: RowProps): JSX.Element {
  const { id, ref, title, status, notes } = check;
  const [isOpen, setOpen] = useState(false);
  const canEdit = useCanEdit();
  const owner = `check:${id}`;
  return (
    <li id={`check-${id}`} class="assets-check">
      <div class="assets-check-line">
        {canEdit && <SelectBox label={`Select ${ref}`} items={[check]} selection={selection} />}
        <button
          type="button"
          class="assets-check-title"
          aria-expanded={isOpen}
          onClick={() => setOpen(!isOpen)}
        >
          <code class="muted">{ref}</code> {title}{' '}
          {notes && <StickyNote size={12} role="img" aria-label="Has notes" />}
        </button>
        {canEdit && !isOpen && <UnsavedNote owner={owner} />}
        {canEdit && status === 'failed' && (
          <a href={engagementHref(pentest_id, 'findings/new', { asset: value, check: ref, title })}>
            New finding
          </a>
        )}
        {canEdit ? (
          <select
            class={`badge tone-${TONES[status] ?? 'neutral'}`}
            aria-label={`Status of ${ref}`}
            value={status}
            onChange={(event) => onStatus(event.currentTarget.value as CheckStatus)}
          >
            <Options choices={statusChoices} chosen={status} />
          </select>
        ) : (
          <Badge tone={TONES[status]}>{labelOf(status)}</Badge>
        )}
      </div>
      {isOpen && (
        <div class="stack assets-check-body">
          <p class="muted">{check.guidance}</p>
          <Notes
            owner={owner}
            notes={notes}
            save={(body) =>
              api.call('PATCH /pentests/{pentest_id}/checks/{check_id}', { pentest_id, check_id: id, body })
            }
          />
        </div>
      )}
    </li>
  );
}

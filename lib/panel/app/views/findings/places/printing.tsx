import type { JSX } from 'preact';
import type { Occurrence } from '../../../../../tracker/findings/occurrences/schemas.ts';
import type { EvidencePrinting } from '../../../../../tracker/vocabularies.ts';
import { useAction } from '../../../data/action.ts';
import { Failure } from '../../../ui/feedback.tsx';
import { Options } from '../../../ui/fields.tsx';
import { PrintedButton } from '../printed.tsx';
import { type ChangePlaces, nameOf } from './decisions.ts';

const PRINTING_LABELS: Record<EvidencePrinting | 'default', string> = {
  default: 'Print the default amount',
  excerpt: 'Print an excerpt',
  whole: 'Print all the evidence',
  none: 'Print no evidence',
};

interface SelectProps {
  places: Occurrence[];
  change: ChangePlaces;
  /** Without it, the select only offers the choices. */
  current?: keyof typeof PRINTING_LABELS;
}

/** Sets how much of the places' evidence the report prints. */
export function PrintingSelect({ places, change, current }: SelectProps): JSX.Element {
  const action = useAction();
  async function choose(select: HTMLSelectElement): Promise<void> {
    const chosen = select.value as keyof typeof PRINTING_LABELS;
    const print_evidence = chosen === 'default' ? null : chosen;
    if (!(await action.run(() => change(places, { print_evidence })))) select.value = current ?? '';
  }
  return (
    <>
      <select
        aria-label="Evidence in the report"
        data-saves
        onChange={(event) => choose(event.currentTarget)}
      >
        {!current && (
          <option value="" hidden>
            In the report…
          </option>
        )}
        <Options choices={Object.entries(PRINTING_LABELS)} chosen={current} />
      </select>
      <Failure error={action.error} />
    </>
  );
}

export function PrintedPlace({ place, change }: { place: Occurrence; change?: ChangePlaces }): JSX.Element {
  const { id: occurrence_id, finding_id, print_evidence } = place;
  return (
    <PrintedButton ids={{ finding_id, occurrence_id }} what={`the evidence for ${nameOf(place)}`}>
      {change && <PrintingSelect places={[place]} change={change} current={print_evidence ?? 'default'} />}
    </PrintedButton>
  );
}

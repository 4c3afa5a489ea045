import type { BodyOf } from '../../../../../client/tracker.ts';
import type { Occurrence } from '../../../../../tracker/findings/occurrences/schemas.ts';

export type PlaceChanges = BodyOf<'PATCH /findings/{finding_id}/occurrences/{occurrence_id}'>;

/** Changes one place, or all that are selected. */
export type ChangePlaces = (places: Occurrence[], changes: PlaceChanges) => Promise<void>;

type Reason = NonNullable<Occurrence['waiting']>;
type Decision = [label: string, changes: PlaceChanges];

export const REASON_LABELS: Record<Reason, string> = {
  new_place: 'New place',
  later_evidence: 'Later evidence',
  found_again: 'Found again',
  still_there: 'Listed by a scan',
  port_closed: 'Port closed',
};

const REASONS: Record<Reason, string> = {
  new_place: 'A new place. It stays out of the report until someone confirms it.',
  found_again: 'It was fixed, and a later scan lists it again. Until someone answers it counts as not fixed.',
  still_there: 'A scan of this retest lists it.',
  later_evidence:
    'A later import has other evidence. The report keeps the accepted evidence unless you take it.',
  port_closed:
    'The scans show that its port has closed. Once it is marked fixed, the report prints this proof:',
};

const CONFIRM: Decision = ['Confirm', { state: 'confirmed' }];
const DISMISS: Decision = ['False positive', { state: 'false_positive' }];
const FIX: Decision = ['Mark fixed', { state: 'fixed' }];
const STILL_THERE: Decision = ['Still there', { state: 'confirmed' }];
const STILL_THERE_WITH_LATER_EVIDENCE: Decision[] = [
  ['Still there, take later evidence', { state: 'confirmed', later_evidence: 'accept' }],
  ['Still there, keep accepted evidence', { state: 'confirmed' }],
];

const ANSWERS: Record<Reason, Decision[]> = {
  new_place: [CONFIRM, DISMISS],
  found_again: [STILL_THERE, ['Still fixed', { state: 'fixed' }]],
  still_there: [STILL_THERE],
  // Its buttons are beside the evidence. Setting a state would also decline the later evidence.
  later_evidence: [],
  port_closed: [FIX, STILL_THERE],
};

export function nameOf({ location }: { location: string | null }): string {
  return location ?? 'the affected asset';
}

export function hasLaterEvidence({ evidence, later_evidence }: Occurrence): boolean {
  return Boolean(later_evidence) && later_evidence !== evidence;
}

/** The buttons for a place in its current state. */
export function decisionsOn(place: Occurrence): Decision[] {
  const { state, waiting, finding_status, retest_result } = place;
  // A draft's places are confirmed with the draft.
  if (finding_status === 'draft')
    return state === 'false_positive' ? [['Take back', { state: 'proposed' }]] : [DISMISS];
  // Setting a state also accepts or declines later evidence, so the buttons say which.
  if (waiting)
    return ANSWERS[waiting].flatMap((answer) =>
      answer === STILL_THERE && hasLaterEvidence(place) ? STILL_THERE_WITH_LATER_EVIDENCE : [answer],
    );
  if (state === 'false_positive') return [CONFIRM];
  if (retest_result) return [DISMISS];
  return state === 'fixed' ? [['Reopen', { state: 'confirmed' }]] : [FIX, DISMISS];
}

/** Why a place waits. A draft's places always wait, so only those out of scope are explained. */
export function explanationOf({ waiting, finding_status, out_of_scope }: Occurrence): string | undefined {
  if (finding_status === 'draft')
    return waiting && out_of_scope
      ? 'Accepting the draft leaves this place waiting, and out of the report.'
      : undefined;
  if (waiting && finding_status === 'false_positive')
    return 'A new place of a dismissed finding. Confirming it opens the finding, with this place alone.';
  return waiting ? REASONS[waiting] : undefined;
}

import type { FieldChange, Revision } from '../../../../../tracker/findings/history/schemas.ts';
import { nameOf } from '../places/decisions.ts';

const AS_SCANNED = '(the scanner’s text)';

function secretsOf(side: { unmasked: boolean } | null): string {
  return side?.unmasked ? 'unmasked' : 'masked';
}

/** A revision's places as changes to fields, named as a proposal names them. */
export function placeChanges({ places }: Revision): FieldChange[] {
  return places.flatMap((place) => {
    const { before, after, took_later_evidence } = place;
    const changes: FieldChange[] = [
      { field: 'state', before: before?.state, after: after?.state ?? 'removed' },
      { field: 'retest_result', before: before?.retest_result, after: after?.retest_result },
      { field: 'note', before: before?.note, after: after?.note },
      {
        field: 'printed_evidence',
        before: before?.print_evidence ?? 'default',
        after: (after ?? before)?.print_evidence ?? 'default',
      },
      { field: 'secrets', before: secretsOf(before), after: secretsOf(after ?? before) },
      took_later_evidence
        ? { field: 'scan', before: 'The accepted evidence', after: 'That of another scan' }
        : {
            field: 'evidence',
            before: before?.own_evidence ?? AS_SCANNED,
            after: after?.own_evidence ?? AS_SCANNED,
          },
    ];
    return (
      changes
        .filter((change) => (change.before ?? null) !== (change.after ?? null))
        // A fixed place has no retest result, and the change of state already shows that.
        .filter(
          ({ field }) => field !== 'retest_result' || after?.retest_result || before?.state === after?.state,
        )
        .map((change) => ({ ...change, field: `${change.field} at ${nameOf(place)}` }))
    );
  });
}

import type { Occurrence } from '../../lib/tracker/findings/occurrences/schemas.ts';
import { indented, labelled, linesOf, section } from './listing.ts';

/** The one place of a finding that has neither locations nor an affected asset. */
export const NO_LOCATION = '(no location)';

function textsOf({ note, proof, evidence, later_evidence }: Occurrence): [title: string, lines: string[]][] {
  return Object.entries({ Note: note, Proof: proof, Evidence: evidence, 'Later evidence': later_evidence })
    .filter(([, text]) => text)
    .map(([title, text]) => [title, linesOf(text)]);
}

/** A place as an item of a list. A scanner's text is indented, so that it cannot pass for another place. */
export function describePlace(place: Occurrence): string[] {
  const { id, location, state, waiting, retest_result, out_of_scope, source } = place;
  const facts = [
    state,
    waiting && `waiting: ${waiting}`,
    retest_result && `retest: ${retest_result}`,
    out_of_scope && 'out of scope',
    place.print_evidence && `prints: ${place.print_evidence}`,
    place.unmasked && 'unmasked',
    source && `from ${source}`,
  ];
  return [
    `${id}  ${location ?? NO_LOCATION}  (${facts.filter(Boolean).join(', ')})`,
    ...indented(textsOf(place).flatMap(([title, lines]) => [`${title}:`, ...indented(lines)])),
  ];
}

export function describeOccurrence(place: Occurrence): string[] {
  return [
    `${place.finding_ref} ${place.finding_title}`,
    ...labelled({
      ID: place.id,
      Location: place.location,
      Scope: place.out_of_scope ? 'out of scope' : null,
      State: place.state,
      Waiting: place.waiting,
      Retest: place.retest_result,
      Finding: `${place.finding_severity}, ${place.finding_status}`,
      Prints: place.print_evidence,
      Secrets: place.unmasked ? 'unmasked' : null,
      Source: place.source,
      Import: place.import_id,
      'First seen': place.first_seen,
      'Last seen': place.last_seen,
    }),
    ...textsOf(place).flatMap(([title, lines]) => section(title, lines)),
  ];
}

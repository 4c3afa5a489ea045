import { ApiError } from '../../lib/client/http.ts';
import { quote } from '../../lib/core/refusal.ts';
import type { Occurrence } from '../../lib/tracker/findings/occurrences/schemas.ts';
import type { Finding } from '../../lib/tracker/findings/schemas.ts';
import { UsageError } from '../terminal/failure.ts';
import { findFinding } from './finding-lookup.ts';
import { collect, idOf } from './listing.ts';
import type { Workspace } from './workspace.ts';

export interface ChosenPlaces {
  ids: number[];
  /** Set when the places were named by their finding's ref. */
  finding?: Finding;
}

function atLocation({ ref }: Finding, places: Occurrence[], typed: string): Occurrence {
  const place = places.find(({ location }) => location === typed);
  if (place) return place;
  throw new ApiError(404, `${ref} has no place ${quote(typed)}; see "occurrence list ${ref}"`);
}

/** Takes ids, or a ref and its locations. A ref alone means its only place, or all proposed ones if `waiting`. */
export async function choosePlaces(
  workspace: Workspace,
  operands: string[],
  waiting = false,
): Promise<ChosenPlaces> {
  const [first = '', ...locations] = operands;
  const byId = /^\d+$/.test(first);
  if (waiting && (byId || locations.length > 0))
    throw new UsageError("--waiting takes a finding's ref alone");
  if (byId) return { ids: [...new Set(operands.map((typed) => idOf(typed, 'occurrence list')))] };

  const finding = await findFinding(workspace, first);
  const all = await collect(
    workspace.tracker.items('GET /findings/{finding_id}/occurrences', {
      finding_id: finding.id,
      query: { evidence_length: 0, state: waiting ? 'proposed' : undefined },
    }),
  );
  if (waiting && all.length === 0) throw new Error(`No place of ${finding.ref} waits`);
  if (!waiting && locations.length === 0 && all.length !== 1)
    throw new UsageError(`${finding.ref} has ${all.length} places; name a location after it`);
  const places = locations.length > 0 ? locations.map((typed) => atLocation(finding, all, typed)) : all;
  return { finding, ids: [...new Set(places.map(({ id }) => id))] };
}

/** One place, as the ids in its path. */
export async function pathOf(
  { tracker, pentestId }: Workspace,
  { ids: [occurrence_id = 0, second], finding }: ChosenPlaces,
): Promise<{ finding_id: number; occurrence_id: number }> {
  if (second !== undefined) throw new UsageError('Name one place');
  if (finding) return { finding_id: finding.id, occurrence_id };
  const { items } = await tracker.call('GET /pentests/{pentest_id}/occurrences', {
    pentest_id: await pentestId(),
    query: { id: String(occurrence_id), evidence_length: 0 },
  });
  if (items[0]) return { finding_id: items[0].finding_id, occurrence_id };
  throw new ApiError(404, `No occurrence ${occurrence_id} in this engagement`);
}

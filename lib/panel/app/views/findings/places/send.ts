import type { Occurrence } from '../../../../../tracker/findings/occurrences/schemas.ts';
import { api } from '../../../data/client.ts';
import { asSeen, seenOf } from '../../../data/seen.ts';
import { type PlaceChanges, versionOf } from './decisions.ts';

/** Changes places, unless one is no longer as it is given here. */
export function send(pentest_id: number, places: Occurrence[], changes: PlaceChanges): Promise<unknown> {
  const [only] = places.length === 1 ? places : [];
  if (only) {
    return asSeen(
      api.call('PATCH /findings/{finding_id}/occurrences/{occurrence_id}', {
        finding_id: only.finding_id,
        occurrence_id: only.id,
        body: changes,
        headers: { 'If-Match': `"${only.etag}"` },
      }),
    );
  }
  const body = { ...changes, occurrence_ids: places.map(({ id }) => id), seen: seenOf(places, versionOf) };
  return asSeen(api.call('POST /pentests/{pentest_id}/occurrences/bulk', { pentest_id, body }));
}

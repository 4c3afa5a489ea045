import { createYielder } from '../../../core/time-slices.ts';
import { collectBatches, inBatches, inBatchesOfText } from '../../../db/batches.ts';
import type { Fragment, Sql } from '../../../platform/db.ts';
import { ensureImplicitPlace, stateForNewPlace } from '../history/derived-fields.ts';
import { type FindingEdit, PLACES_PER_BATCH } from '../history/edit.ts';
import { isListed } from '../place-conditions.ts';
import { reserveNumbers } from '../refs.ts';
import type { FindingRow } from '../row.ts';
import { decided } from './deciding.ts';
import type { Occurrence } from './schemas.ts';

interface Place {
  id: number;
  location: string | null;
  position: number;
  listed: boolean;
}

/** The insert that gives a finding places which a person typed. */
export function typedPlaces(
  sql: Sql,
  finding: FindingRow,
  locations: (string | null)[],
  positions: number[],
): Fragment {
  const [state, result] = stateForNewPlace(finding);
  return sql`
    insert into tracker_occurrences as o (pentest_id, finding_id, location, position, state, retest_result, by_hand)
    select ${finding.pentest_id}, ${finding.id}, location, position, ${state}, ${result}, true
    from unnest(${locations}::text[], ${positions}::bigint[]) as typed (location, position)`;
}

function idsOf(places: Place[]): number[] {
  return places.map(({ id }) => id);
}

async function readPlaces(edit: FindingEdit): Promise<Place[]> {
  const { sql, finding } = edit;
  const places = await collectBatches(
    await edit.placeIds(sql`true`),
    (batch) => sql<Place[]>`
    select id, location, position, ${isListed(sql)} as listed
    from tracker_occurrences o, (select ${finding.status}::text as status) f where id = any(${batch}::bigint[])`,
  );
  return places.sort((a, b) => a.position - b.position || a.id - b.id);
}

/** A scanner's place is dismissed, so that it does not return with the next import. */
async function drop(edit: FindingEdit, places: Place[]): Promise<void> {
  const { sql } = edit;
  const isScanned = sql`exists (select from tracker_results where occurrence_id = o.id)`;
  await edit.setPlacesById(idsOf(places), decided(sql, 'false_positive'), isScanned);
  await edit.setPlacesById(idsOf(places), sql`state = 'removed'`, sql`not ${isScanned}`);
}

async function reorder(
  edit: FindingEdit,
  places: Place[],
  positionOf: (location: string | null) => number,
): Promise<void> {
  const { sql } = edit;
  for (const batch of inBatches(places, PLACES_PER_BATCH))
    await edit.updatePlaces(sql`
      update tracker_occurrences o set position = moved.position
      from unnest(${idsOf(batch)}::bigint[], ${batch.map(({ location }) => positionOf(location))}::bigint[]) as moved (id, position)
      where o.id = moved.id`);
}

/** Makes these the finding's `locations`. Places that await triage are left as they are. */
export async function setLocations(edit: FindingEdit, locations: string[]): Promise<void> {
  const { sql, finding } = edit;
  const places = await readPlaces(edit);
  const pause = createYielder();
  const indexOf = new Map<string | null, number>(locations.map((location, at) => [location, at]));
  await pause();
  const staying = places.filter(({ listed, location }) => listed && indexOf.has(location));
  const leaving = places.filter(({ listed, location }) => listed && !indexOf.has(location));
  const inOrder = staying.every(({ location }, at) => location === locations[at]);
  if (inOrder && leaving.length === 0 && staying.length === locations.length) return;

  const [state, result] = stateForNewPlace(edit.finding);
  const returning = places.filter(({ listed, location }) => !listed && indexOf.has(location));
  await pause();
  const known = new Set(places.map(({ location }) => location));
  const fresh = locations.filter((location) => !known.has(location));
  const first = await reserveNumbers(sql, finding.pentest_id, locations.length);
  const positionOf = (location: string | null): number => first + (indexOf.get(location) ?? 0);

  await drop(edit, leaving);
  await edit.setPlacesById(
    idsOf(returning),
    sql`${decided(sql, state as Occurrence['state'])}, retest_result = ${result}`,
  );
  await reorder(edit, inOrder ? returning : [...staying, ...returning], positionOf);
  for (const batch of inBatchesOfText(fresh, ({ length }) => length, PLACES_PER_BATCH))
    await edit.addPlaces(typedPlaces(sql, finding, batch, batch.map(positionOf)));
  if (locations.length === 0) await ensureImplicitPlace(edit, state, result);
  else await edit.setPlaces(sql`location is null`, sql`state = 'removed'`);
}

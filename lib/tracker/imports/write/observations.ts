import { addSightingsToExisting } from '../../observations/service.ts';
import type { ObservationKind } from '../../observations/values.ts';
import { mergeObservation, type ObservationFacts } from '../../provenance/observation-facts.ts';
import { writeFacts } from '../../provenance/sightings.ts';
import type { ImportState } from './session.ts';

export interface ReportedObservation {
  asset_id: number;
  kind: ObservationKind;
  value: string;
  data: object;
  seen: string;
}

type Statement = Omit<ReportedObservation, 'data' | 'seen'> & { facts: ObservationFacts };

/** Each observation once. */
function statementsIn(sightings: ReportedObservation[], source: string): Statement[] {
  const statements = new Map<string, Statement>();
  for (const { data, seen, ...subject } of sightings) {
    const key = `${subject.asset_id} ${subject.kind} ${subject.value}`;
    // Without the fields that are undefined, which must not erase what is known.
    const facts = { source, data: JSON.parse(JSON.stringify(data)), first_seen: seen, last_seen: seen };
    statements.set(key, { ...subject, facts: mergeObservation(statements.get(key)?.facts ?? {}, facts) });
  }
  return [...statements.values()];
}

export async function writeObservations(
  session: ImportState,
  sightings: ReportedObservation[],
): Promise<void> {
  if (sightings.length === 0) return;
  const { sql, pentestId, importId, source } = session;
  const statements = statementsIn(sightings, source);
  const known = await addSightingsToExisting(sql, importId, statements);
  const merged = known.map(({ id, at, ...stored }) => ({
    id,
    ...mergeObservation(stored, statements[at]?.facts ?? {}),
  }));
  session.updated.observations += await writeFacts(sql, 'observation', merged);

  const taken = new Set(known.map(({ at }) => at));
  const fresh = statements
    .filter((_, at) => !taken.has(at))
    .map(({ facts, ...subject }) => ({ ...subject, ...facts }));
  const { count } = await sql`
    insert into tracker_observations (pentest_id, import_id, asset_id, kind, value, source, data, first_seen, last_seen)
    select ${pentestId}, ${importId}, asset_id, kind, value, source, data, first_seen, last_seen
    from json_populate_recordset(null::tracker_observations, ${JSON.stringify(fresh)}::text::json)
    order by asset_id, kind, value`;
  session.created.observations += count;
}

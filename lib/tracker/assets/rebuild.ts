import { toInstant } from '../../formats/text/timestamp.ts';
import type { Sql } from '../../platform/db.ts';
import { mergePort, type PortFacts } from '../ports/merge.ts';
import { mergeObservation, type ObservationFacts } from '../provenance/observation-facts.ts';
import { readSightings, type Subject, writeFacts } from '../provenance/sightings.ts';
import type { Asset } from './schemas.ts';

// Each fold computes the fields that a row would have after exactly these sightings.

type AssetFacts = Partial<Pick<Asset, 'reachability'>>;

/** Converts times to UTC, because JSON has them with an offset and they are compared as text. */
function withUtcTimes<Facts extends object>(facts: Facts): Facts {
  const times = Object.entries(facts).filter(
    ([name, value]) => /_(seen|at)$/.test(name) && typeof value === 'string',
  );
  return { ...facts, ...Object.fromEntries(times.map(([name, time]) => [name, toInstant(time)])) };
}

function foldAsset(sightings: AssetFacts[]): AssetFacts {
  return { reachability: sightings.findLast((facts) => facts.reachability)?.reachability ?? 'unknown' };
}

function foldObservation(sightings: ObservationFacts[]): ObservationFacts {
  const known: ObservationFacts = {};
  for (const { edited, ...incoming } of sightings)
    Object.assign(known, edited ? incoming : mergeObservation(known, incoming));
  const { data = {}, last_seen = new Date().toISOString(), first_seen = last_seen } = known;
  return { ...known, data, first_seen, last_seen };
}

function foldPort([first, ...later]: PortFacts[]): Partial<PortFacts> {
  const now = new Date().toISOString();
  return first
    ? mergePort([first, ...later])
    : { state: 'unknown', scripts: {}, first_seen: now, last_seen: now };
}

const folds = { asset: foldAsset, observation: foldObservation, port: foldPort };

/** Rebuilds rows from their sightings, and returns how many changed. A row without any is left blank. */
export async function rebuildFromSightings(sql: Sql, subject: Subject, ids: number[]): Promise<number> {
  const fold = folds[subject] as (sightings: object[]) => object;
  const rows = [...(await readSightings<object>(sql, subject, ids))].map(([id, sightings]) => ({
    ...fold(sightings.map(({ facts }) => withUtcTimes(facts))),
    id,
  }));
  return writeFacts(sql, subject, rows);
}

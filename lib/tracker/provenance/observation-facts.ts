import { isJsonObject } from '../../formats/json/object.ts';
export interface ObservationFacts {
  source?: string | null;
  data?: unknown;
  first_seen?: string;
  last_seen?: string;
  /** A person set these fields, so they replace what was known. */
  edited?: true;
}

function mergeData(stored: unknown, incoming: unknown, isNewer: boolean): unknown {
  if (!isJsonObject(stored) || !isJsonObject(incoming)) return stored ?? incoming;
  const data = isNewer ? { ...stored, ...incoming } : stored;
  // A forward record is better evidence than a reverse one, whichever is newer.
  const forward = [stored.type, incoming.type].find((type) => type === 'A' || type === 'AAAA');
  return forward && data.type === 'PTR' ? { ...data, type: forward } : data;
}

/** A further sighting widens the dates and, unless it is older, adds to the data. Times are UTC text. */
export function mergeObservation(stored: ObservationFacts, incoming: ObservationFacts): ObservationFacts {
  const isNewer = (incoming.last_seen ?? '') >= (stored.last_seen ?? '');
  return {
    source: stored.source === undefined ? incoming.source : stored.source,
    data: mergeData(stored.data, incoming.data, isNewer),
    first_seen: [stored.first_seen, incoming.first_seen].filter(Boolean).sort()[0],
    last_seen: isNewer ? incoming.last_seen : stored.last_seen,
  };
}

import type { Fragment, Sql } from '../../../platform/db.ts';
import type { ProbeHistory } from '../../coverage/probes.ts';
import { namesNothing, withoutTls } from '../../ports/service-names.ts';
import type { Protocol } from '../../vocabularies.ts';
import type { ChangeKind, PortChange, PortSide } from '../schemas.ts';

const SHUT_STATES = new Set(['closed', 'filtered', 'closed|filtered']);

interface Sighting extends PortSide {
  /** The service's name is more than a guess from the port number. */
  identified: boolean;
  at: number;
}

type Packed = [
  state: string,
  service: string | null,
  product: string | null,
  version: string | null,
  identified: boolean,
  at: number,
];

interface Pair {
  host: string;
  port: number;
  protocol: Protocol;
  before: Packed | null;
  after: Packed | null;
}

export interface Histories {
  before: ProbeHistory;
  after: ProbeHistory;
}

function unpack(packed: Packed | null): Sighting | undefined {
  if (!packed) return undefined;
  const [state, service, product, version, identified, at] = packed;
  return { state, service, product, version, identified, at };
}

function sideOf(sighting: Sighting | undefined): PortSide | null {
  if (!sighting) return null;
  const { state, service, product, version } = sighting;
  return { state, service, product, version };
}

/** A field that only one of the scans filled is not a change. */
function runsOtherSoftware(before: Sighting, after: Sighting): boolean {
  const differs = (field: keyof PortSide): boolean =>
    before[field] !== null && after[field] !== null && before[field] !== after[field];
  const named = [before, after].every(({ identified, service }) => identified && !namesNothing(service));
  return (
    differs('product') ||
    differs('version') ||
    (named && withoutTls(before.service) !== withoutTls(after.service))
  );
}

function classify(
  open: Sighting | undefined,
  after: Sighting | undefined,
  probedAt: number,
): ChangeKind | undefined {
  if (!open) return after?.state === 'open' ? 'new' : undefined;
  if (after?.state === 'open') return runsOtherSoftware(open, after) ? 'changed' : 'unchanged';
  const shutAt = after && SHUT_STATES.has(after.state) ? after.at : -Infinity;
  return Math.max(shutAt, probedAt) >= open.at ? 'gone' : 'not_scanned';
}

/** Reports every port that is open in either engagement, in the order of hosts. No list of them all is made. */
export async function comparePorts(
  sql: Sql,
  { pentestId, againstId, hosts }: { pentestId: number; againstId: number; hosts?: string[] },
  histories: Histories,
  report: (change: PortChange, lastLookedAt: number) => void,
): Promise<void> {
  const portsOf = (id: number): Fragment => sql`(
    select host, address, port, protocol, state, json_build_array(state, service, product, version,
      identified_at is not null, floor(date_part('epoch', last_seen) * 1000 + 0.01)) as facts
    from tracker_ports where pentest_id = ${id} ${hosts ? sql`and host = any(${hosts}::text[])` : sql``})`;
  // A full join is never a nested loop, whatever the statistics say.
  const pairs = sql<Pair[]>`
    select host, port, protocol, b.facts as before, a.facts as after
    from ${portsOf(againstId)} b full join ${portsOf(pentestId)} a using (host, port, protocol)
    where 'open' in (b.state, a.state) order by coalesce(a.address, b.address), host, port, protocol`;

  await pairs.forEach((pair) => {
    const { host, port, protocol } = pair;
    const probedAt = histories.after.lastAt(host, protocol, port);
    // An open port's row stays as it is when a later scan of the same engagement no longer lists it.
    const unlessOutdated = (sighting: Sighting | undefined, lastProbe: number): Sighting | undefined =>
      sighting?.state === 'open' && lastProbe > sighting.at ? undefined : sighting;
    const before = unlessOutdated(unpack(pair.before), histories.before.lastAt(host, protocol, port));
    const after = unlessOutdated(unpack(pair.after), probedAt);
    const change = classify(before?.state === 'open' ? before : undefined, after, probedAt);
    if (change)
      report(
        { change, host, port, protocol, before: sideOf(before), after: sideOf(after) },
        Math.max(probedAt, after?.at ?? 0),
      );
  });
}

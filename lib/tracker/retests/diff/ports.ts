import { inTimedBatches } from '../../../db/long-reads.ts';
import { plannerFence, preferIndexes } from '../../../db/planner.ts';
import type { Fragment, Sql } from '../../../platform/db.ts';
import type { ProbeHistory } from '../../coverage/probes.ts';
import { inAddressOrder } from '../../hosts/address-order.ts';
import { namesNothing, withoutTls } from '../../ports/service-names.ts';
import type { Protocol } from '../../vocabularies.ts';
import type { ChangeKind, PortChange, PortSide } from '../schemas.ts';

const SHUT_STATES = new Set(['closed', 'filtered', 'closed|filtered']);
const HOSTS_AT_ONCE = 1000;

interface Sighting extends PortSide {
  /** The service's name is more than a guess from the port number. */
  identified: boolean;
  at: number;
}

/** Nulls where an engagement lacks the port. */
type Packed = [
  state: string | null,
  service: string | null,
  product: string | null,
  version: string | null,
  identified: boolean,
  at: number,
];

/** Plain columns, since building and parsing JSON for each port would be most of the work. */
type Pair = [host: string, port: number, protocol: Protocol, ...before: Packed, ...after: Packed];

export interface Histories {
  before: ProbeHistory;
  after: ProbeHistory;
}

function unpack(packed: Packed): Sighting | undefined {
  const [state, service, product, version, identified, at] = packed;
  return state === null ? undefined : { state, service, product, version, identified, at };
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

/** Reports every port that is open in either engagement: of these hosts, or else of all in their order. */
export async function comparePorts(
  sql: Sql,
  { pentestId, againstId, hosts }: { pentestId: number; againstId: number; hosts?: string[] },
  histories: Histories,
  report: (change: PortChange, lastLookedAt: number) => void,
): Promise<void> {
  function compare(pair: Pair): void {
    const [host, port, protocol] = pair;
    const probedAt = histories.after.lastAt(host, protocol, port);
    // An open port's row stays as it is when a later scan of the same engagement no longer lists it.
    const unlessOutdated = (sighting: Sighting | undefined, lastProbe: number): Sighting | undefined =>
      sighting?.state === 'open' && lastProbe > sighting.at ? undefined : sighting;
    const before = unlessOutdated(
      unpack(pair.slice(3, 9) as Packed),
      histories.before.lastAt(host, protocol, port),
    );
    const after = unlessOutdated(unpack(pair.slice(9) as Packed), probedAt);
    const change = classify(before?.state === 'open' ? before : undefined, after, probedAt);
    if (change)
      report(
        { change, host, port, protocol, before: sideOf(before), after: sideOf(after) },
        Math.max(probedAt, after?.at ?? 0),
      );
  }

  async function compareAmong(rowsOf: (pentestId: number) => Fragment): Promise<void> {
    const portsOf = (id: number): Fragment => sql`(
      select host, address, port, protocol, state, service, product, version, identified_at is not null as identified,
        floor(date_part('epoch', last_seen) * 1000 + 0.01)::bigint as at
      from ${rowsOf(id)} p)`;
    // A full join is never a nested loop, whatever the statistics say.
    const pairs = sql`
      select host, port, protocol, b.state, b.service, b.product, b.version, b.identified, b.at,
        a.state, a.service, a.product, a.version, a.identified, a.at
      from ${portsOf(againstId)} b full join ${portsOf(pentestId)} a using (host, port, protocol)
      where 'open' in (b.state, a.state) order by coalesce(a.address, b.address), host, port, protocol`;
    const [, rows] = await sql.batch([preferIndexes(sql), pairs.values()]);
    for (const pair of rows) compare(pair as Pair);
  }

  if (!hosts) return inAddressOrder(sql, 'tracker_ports', [againstId, pentestId], compareAmong);
  await inTimedBatches(hosts, HOSTS_AT_ONCE, (batch) =>
    compareAmong(
      (id) => sql`(
      select p.* from unnest(${batch}::text[]) as wanted, lateral (
        select * from tracker_ports where pentest_id = ${id} and host = wanted ${plannerFence(sql)}) p)`,
    ),
  );
}

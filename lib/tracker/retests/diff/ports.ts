import { inTimedBatches } from '../../../db/long-reads.ts';
import { plannerFence, readByIndexes } from '../../../db/planner.ts';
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

/** Nulls where the engagement lacks the port. */
type Columns<Side extends string> = { [Field in keyof Sighting as `${Side}_${Field}`]: Sighting[Field] };

/** Plain columns, since building and parsing JSON for each port would be much of the work. */
interface Pair extends Columns<'b'>, Columns<'a'> {
  host: string;
  port: number;
  protocol: Protocol;
}

export interface Histories {
  before: ProbeHistory;
  after: ProbeHistory;
}

function earlier(pair: Pair): Sighting | undefined {
  const { b_state: state, b_service: service, b_product: product, b_version: version } = pair;
  return state
    ? { state, service, product, version, identified: pair.b_identified, at: pair.b_at }
    : undefined;
}

function later(pair: Pair): Sighting | undefined {
  const { a_state: state, a_service: service, a_product: product, a_version: version } = pair;
  return state
    ? { state, service, product, version, identified: pair.a_identified, at: pair.a_at }
    : undefined;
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
    const { host, port, protocol } = pair;
    const probedAt = histories.after.lastAt(host, protocol, port);
    // An open port's row stays as it is when a later scan of the same engagement no longer lists it.
    const unlessOutdated = (sighting: Sighting | undefined, lastProbe: number): Sighting | undefined =>
      sighting?.state === 'open' && lastProbe > sighting.at ? undefined : sighting;
    const before = unlessOutdated(earlier(pair), histories.before.lastAt(host, protocol, port));
    const after = unlessOutdated(later(pair), probedAt);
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
    const pairs = sql<Pair[]>`
      select host, port, protocol, b.state as b_state, b.service as b_service, b.product as b_product,
        b.version as b_version, b.identified as b_identified, b.at as b_at, a.state as a_state, a.service as a_service,
        a.product as a_product, a.version as a_version, a.identified as a_identified, a.at as a_at
      from ${portsOf(againstId)} b full join ${portsOf(pentestId)} a using (host, port, protocol)
      where 'open' in (b.state, a.state) order by coalesce(a.address, b.address), host, port, protocol`;
    for (const pair of await readByIndexes(sql, pairs)) compare(pair);
  }

  if (!hosts) return inAddressOrder(sql, 'tracker_ports', [againstId, pentestId], compareAmong);
  await inTimedBatches(sql, hosts, HOSTS_AT_ONCE, (batch) =>
    compareAmong(
      (id) => sql`(
      select p.* from unnest(${batch}::text[]) as wanted, lateral (
        select * from tracker_ports where pentest_id = ${id} and host = wanted ${plannerFence(sql)}) p)`,
    ),
  );
}

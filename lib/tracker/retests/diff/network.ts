import type { Sql } from '../../../platform/db.ts';
import { ProbeHistory } from '../../coverage/probes.ts';
import type { ChangeKind, HostChange, PortChange } from '../schemas.ts';
import { compareHosts } from './hosts.ts';
import { comparePorts } from './ports.ts';
import { Tally } from './tally.ts';

const LEAST_DEPTH = 5000;
const COMPARED_TABLES = ['tracker_assets', 'tracker_ports', 'tracker_probes'];

export interface NetworkChanges {
  hosts: Tally<HostChange>;
  ports: Tally<PortChange>;
}

/** Each pool's latest comparison, so that turning a page does not repeat it. */
const latest = new WeakMap<Sql, { stamp: string; depth: number; changes: NetworkChanges }>();

/**
 * Differs after any write to the compared rows, by any server: a written row gets a new `xmin`.
 * That may be lower than the old one, so unhashed changes could cancel out.
 */
async function stampOf(sql: Sql, pentestIds: number[]): Promise<string> {
  const sums = await Promise.all(
    pentestIds.flatMap((id) =>
      COMPARED_TABLES.map(
        (table) => sql`
          select count(*), sum(hashtext(xmin::text))::text from ${sql(table)} where pentest_id = ${id}`,
      ),
    ),
  );
  return JSON.stringify([pentestIds, sums]);
}

/** Of the hosts that `counts`. */
export async function compareSomeHosts(
  sql: Sql,
  pentestId: number,
  againstId: number,
  depth: number,
  counts: (host: string) => boolean,
): Promise<NetworkChanges> {
  const [before, after] = await Promise.all([
    ProbeHistory.load(sql, againstId),
    ProbeHistory.load(sql, pentestId),
  ]);
  const [hosts, ports] = [new Tally<HostChange>(depth), new Tally<PortChange>(depth)];
  const kindsByHost = new Map<string, ChangeKind[]>();
  await comparePorts(sql, { pentestId, againstId }, { before, after }, (port) => {
    if (!counts(port.host)) return;
    ports.add(port);
    const kinds = kindsByHost.get(port.host);
    if (!kinds) kindsByHost.set(port.host, [port.change]);
    else if (!kinds.includes(port.change)) kinds.push(port.change);
  });
  await compareHosts(sql, pentestId, againstId, { before, after }, kindsByHost, (host) => {
    if (counts(host.host)) hosts.add(host);
  });
  return { hosts, ports };
}

/** How hosts and ports have changed, with at least the first `wanted` of each kind of change. */
export async function compareNetworks(
  sql: Sql,
  pentestId: number,
  againstId: number,
  wanted: number,
): Promise<NetworkChanges> {
  const stamp = await stampOf(sql, [pentestId, againstId]);
  const known = latest.get(sql);
  if (known?.stamp === stamp && known.depth >= wanted) return known.changes;

  const depth = Math.max(LEAST_DEPTH, 2 * wanted);
  const changes = await compareSomeHosts(sql, pentestId, againstId, depth, () => true);
  if (stamp === (await stampOf(sql, [pentestId, againstId]))) latest.set(sql, { stamp, depth, changes });
  return changes;
}

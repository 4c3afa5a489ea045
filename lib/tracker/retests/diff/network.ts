import type { Sql } from '../../../platform/db.ts';
import { ProbeHistory } from '../probes.ts';
import type { HostChange, PortChange } from '../schemas.ts';
import { compareHosts } from './hosts.ts';
import { comparePorts } from './ports.ts';
import { type Tally, tallyOf } from './tally.ts';

const LEAST_DEPTH = 5000;
const COMPARED_TABLES = ['tracker_assets', 'tracker_ports', 'tracker_probes'];

interface NetworkChanges {
  hosts: Tally<HostChange>;
  ports: Tally<PortChange>;
}

/** Each pool's latest comparison, so that turning a page does not repeat it. */
const latest = new WeakMap<Sql, { stamp: string; depth: number; changes: NetworkChanges }>();

/** Differs after any write to the compared rows, by any server: a written row gets a new `xmin`. */
async function stampOf(sql: Sql, pentestIds: number[]): Promise<string> {
  const sums = await Promise.all(
    pentestIds.flatMap((id) =>
      COMPARED_TABLES.map(
        (table) => sql`
          select count(*), sum(xmin::text::bigint)::text from ${sql(table)} where pentest_id = ${id}`,
      ),
    ),
  );
  return JSON.stringify([pentestIds, sums]);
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

  const [before, after] = await Promise.all([
    ProbeHistory.load(sql, againstId),
    ProbeHistory.load(sql, pentestId),
  ]);
  const ports = await comparePorts(sql, pentestId, againstId, { before, after });
  const hosts = await compareHosts(sql, pentestId, againstId, { before, after }, ports);
  const depth = Math.max(LEAST_DEPTH, 2 * wanted);
  const changes = { hosts: tallyOf(hosts, depth), ports: tallyOf(ports, depth) };
  if (stamp === (await stampOf(sql, [pentestId, againstId]))) latest.set(sql, { stamp, depth, changes });
  return changes;
}

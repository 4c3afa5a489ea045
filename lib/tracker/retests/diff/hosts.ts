import { readByIndexes } from '../../../db/planner.ts';
import type { Fragment, Sql } from '../../../platform/db.ts';
import type { ProbeHistory } from '../../coverage/probes.ts';
import { inAddressOrder } from '../../hosts/address-order.ts';
import type { ChangeKind, HostChange } from '../schemas.ts';
import type { Histories } from './ports.ts';

interface Pair {
  host: string;
  asset_id: number | null;
  /** Reachability. */
  before: string | null;
  after: string | null;
}

function isUp(host: string, reachability: string | null, history: ProbeHistory): boolean {
  return reachability === 'up' && history.lastAt(host, 'silent') <= history.lastAt(host, 'answered');
}

function classify(
  { host, before, after }: Pair,
  ports: ChangeKind[],
  histories: Histories,
): ChangeKind | undefined {
  const wasUp = isUp(host, before, histories.before);
  // A host that ignores pings still answers on its open ports.
  const hasOpen = ports.some((change) => change !== 'gone' && change !== 'not_scanned');
  const hadOpen = ports.some((change) => change !== 'new');
  const answers = hasOpen || isUp(host, after, histories.after);
  if (!wasUp && !hadOpen) return answers ? 'new' : undefined;
  if (answers)
    return ports.every((change) => change === 'unchanged' || change === 'not_scanned')
      ? 'unchanged'
      : 'changed';

  const silentAt = histories.after.lastAt(host, 'silent');
  const silent = silentAt > -Infinity && silentAt >= histories.before.lastAt(host, 'answered');
  const allPortsGone = hadOpen && ports.every((change) => change === 'gone');
  return after === 'down' || silent || allPortsGone ? 'gone' : 'not_scanned';
}

/** Reports every address or name that answered in either engagement. */
export async function compareHosts(
  sql: Sql,
  pentestId: number,
  againstId: number,
  histories: Histories,
  portChanges: Map<string, ChangeKind[]>,
  report: (change: HostChange) => void,
): Promise<void> {
  await inAddressOrder(sql, 'tracker_assets', [againstId, pentestId], async (rowsOf) => {
    const hostsOf = (id: number): Fragment => sql`(
      select id, value, address, reachability from ${rowsOf(id)} a where kind in ('ip', 'domain'))`;
    const pairs = sql<Pair[]>`
      select value as host, a.id as asset_id, b.reachability as before, a.reachability as after
      from ${hostsOf(againstId)} b full join ${hostsOf(pentestId)} a using (value)
      where 'up' in (b.reachability, a.reachability) order by coalesce(a.address, b.address), value`;
    for (const pair of await readByIndexes(sql, pairs)) {
      const change = classify(pair, portChanges.get(pair.host) ?? [], histories);
      if (change) report({ change, host: pair.host, asset_id: pair.asset_id });
    }
  });
}

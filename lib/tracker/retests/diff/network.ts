import { addTo } from '../../../core/grouping.ts';
import type { Sql } from '../../../platform/db.ts';
import { ProbeHistory } from '../../coverage/probes.ts';
import type { ChangeKind, HostChange, PortChange } from '../schemas.ts';
import { compareHosts } from './hosts.ts';
import { comparePorts } from './ports.ts';
import { ChangeTally } from './tally.ts';

export interface NetworkChanges {
  hosts: ChangeTally<HostChange>;
  ports: ChangeTally<PortChange>;
}

/** How the included hosts and their ports have changed, with the first `depth` of each kind of change. */
export async function compareNetworks(
  sql: Sql,
  pentestId: number,
  againstId: number,
  depth: number,
  isIncluded: (host: string) => boolean = () => true,
): Promise<NetworkChanges> {
  const [before, after] = await Promise.all([
    ProbeHistory.load(sql, againstId),
    ProbeHistory.load(sql, pentestId),
  ]);
  const [hosts, ports] = [new ChangeTally<HostChange>(depth), new ChangeTally<PortChange>(depth)];
  const kindsByHost = new Map<string, ChangeKind[]>();
  await comparePorts(sql, { pentestId, againstId }, { before, after }, (port) => {
    if (!isIncluded(port.host)) return;
    ports.add(port);
    if (!kindsByHost.get(port.host)?.includes(port.change)) addTo(kindsByHost, port.host, port.change);
  });
  await compareHosts(sql, pentestId, againstId, { before, after }, kindsByHost, (host) => {
    if (isIncluded(host.host)) hosts.add(host);
  });
  return { hosts, ports };
}

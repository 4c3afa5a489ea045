import type { Sql } from '../../../platform/db.ts';
import { type Probe, type ProbedTarget, statedOrNow } from '../../coverage/probes.ts';
import type { Stage } from '../../coverage/schemas.ts';
import { FEWEST_PORTS_OF_A_PORT_SCAN, recordCoverage } from '../../coverage/store.ts';
import type { ImportIds } from '../../provenance/sightings.ts';
import { AddressSet } from '../../values/address-set.ts';
import { addressNumber, type Interval } from '../../values/addresses.ts';
import { tryAssetValue } from '../../values/asset-value.ts';
import type { ReportedHost, ScannerReport } from '../scanner-report.ts';

/** Nothing for a host that the report knows only by name. */
function spanOf(address: string): Interval[] {
  const canonical = tryAssetValue(address, 'ip')?.value;
  if (!canonical) return [];
  const number = addressNumber(canonical);
  return [{ first: number, last: number }];
}

/** Reads no further than it must, since every host of a report has the same long list. */
function holdsEnoughPorts(list: string): boolean {
  let count = 0;
  for (const [, first, last = first] of list.matchAll(/(\d+)(?:-(\d+))?/g)) {
    count += Number(last) - Number(first) + 1;
    if (count >= FEWEST_PORTS_OF_A_PORT_SCAN) return true;
  }
  return false;
}

/** Only nmap's reports say which ports were tried. */
function isNarrow({ probedPorts = [] }: ReportedHost): boolean {
  return (
    probedPorts.length > 0 &&
    !probedPorts.some(({ protocol, ports }) => protocol === 'tcp' && holdsEnoughPorts(ports))
  );
}

function stageOf(host: ReportedHost): Stage | undefined {
  const { ports, portsProbed, reachable, timedOut } = host;
  if (timedOut || !portsProbed || isNarrow(host)) return reachable ? 'discovery' : undefined;
  return ports.some((port) => port.service && !port.serviceGuessed && !port.fromBanner)
    ? 'services'
    : 'ports';
}

/** How far a report shows each of its addresses to have been examined. */
export function coverageIn(report: ScannerReport): [Stage, AddressSet][] {
  const spans: Record<Stage, Interval[]> = {
    discovery: (report.probed ?? []).flatMap(spanOf),
    ports: [],
    services: [],
  };
  for (const host of report.hosts) {
    const stage = stageOf(host);
    if (stage) spans[stage].push(...spanOf(host.address));
  }
  return Object.entries(spans).map(([stage, covered]) => [stage as Stage, new AddressSet(covered)]);
}

export async function recordReportCoverage(
  sql: Sql,
  origin: ImportIds,
  report: ScannerReport,
): Promise<void> {
  for (const [stage, covered] of coverageIn(report)) await recordCoverage(sql, origin, stage, covered);
}

/** What a report itself shows to have been tried. */
export function probesIn({ hosts, probed = [], probedAt }: ScannerReport, now: number): Probe[] {
  const silent = probed.map((address): ProbedTarget => [address, statedOrNow(probedAt, now)]);
  const answered = new Map<string, number>();
  const byProtocol = new Map<string, Map<string, Probe>>();
  for (const { address, targetNames, seenAt, reachable, timedOut, probedPorts = [] } of hosts) {
    const at = statedOrNow(seenAt, now);
    if (reachable) answered.set(address, Math.max(at, answered.get(address) ?? 0));
    for (const { protocol, ports } of timedOut ? [] : probedPorts) {
      const byPorts = byProtocol.get(protocol) ?? new Map<string, Probe>();
      const probe = byPorts.get(ports) ?? { kind: protocol, ports, targets: [] };
      byProtocol.set(protocol, byPorts.set(ports, probe));
      for (const target of [address, ...targetNames]) probe.targets.push([target, at]);
    }
  }
  return [
    { kind: 'silent', ports: '', targets: silent },
    { kind: 'answered', ports: '', targets: [...answered] },
    ...[...byProtocol.values()].flatMap((byPorts) => [...byPorts.values()]),
  ];
}

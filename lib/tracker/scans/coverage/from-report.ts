import { Refusal } from '../../../http/errors.ts';
import type { Sql } from '../../../platform/db.ts';
import { canonicalAddress } from '../../assets/values.ts';
import type { Report, ReportedHost } from '../../imports/report.ts';
import type { ImportIds } from '../../provenance/sightings.ts';
import { AddressSet } from '../../scope/address-set.ts';
import { addressNumber, type Interval } from '../../scope/addresses.ts';
import { FEWEST_PORTS_OF_A_PORT_SCAN } from '../tools/ports.ts';
import type { Stage } from './schemas.ts';
import { recordCoverage } from './store.ts';

/** Nothing for a host that the report knows only by name. */
function spanOf(address: string): Interval[] {
  try {
    const number = addressNumber(canonicalAddress(address));
    return [{ first: number, last: number }];
  } catch (error) {
    if (error instanceof Refusal) return [];
    throw error;
  }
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
export function coverageIn(report: Report): [Stage, AddressSet][] {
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

export async function recordReportCoverage(sql: Sql, origin: ImportIds, report: Report): Promise<void> {
  for (const [stage, covered] of coverageIn(report)) await recordCoverage(sql, origin, stage, covered);
}

import { childrenNamed, type XmlElement } from '../../../formats/xml/element.ts';
import { protocols } from '../../vocabularies.ts';
import type { ProbedPorts, ReportedPort } from '../scanner-report.ts';
import { attribute } from './nmaprun.ts';

const NOT_OPEN_STATES = new Set(['closed', 'filtered', 'closed|filtered']);
/** These scan types always show whether a port is open. */
const DECISIVE_SCANS = new Set(['syn', 'connect', 'sctpinit']);
/** These map a firewall, and cannot see whether a port is open. */
const FIREWALL_SCANS = new Set(['ack', 'window']);

export interface ScanInfo extends ProbedPorts {
  type: string;
}

function portList(protocolName: string | undefined, ports: string | undefined): ProbedPorts[] {
  const protocol = protocols.find((known) => known === protocolName?.toLowerCase());
  return protocol && ports && !/[^\d,-]/.test(ports) ? [{ protocol, ports }] : [];
}

export function readScanInfo(element: XmlElement): ScanInfo[] {
  const type = attribute(element, 'type')?.toLowerCase() ?? '';
  return portList(attribute(element, 'protocol'), attribute(element, 'services')).map((list) => ({
    ...list,
    type,
  }));
}

/** The ports of a host that the run would have listed if they had been open. */
export function probedPortsOf(
  scans: ScanInfo[],
  listed: ReportedPort[],
  summaries: XmlElement[],
): ProbedPorts[] {
  if (listed.length === 0 && summaries.length === 0) return [];
  const notOpen = summaries.filter((summary) => NOT_OPEN_STATES.has(attribute(summary, 'state') ?? ''));
  const allConclusive =
    notOpen.length === summaries.length &&
    listed.every(({ state }) => state === 'open' || NOT_OPEN_STATES.has(state));
  const firewallScans = scans.filter(({ type }) => FIREWALL_SCANS.has(type));
  const whole = scans.filter(
    (scan) => DECISIVE_SCANS.has(scan.type) || (allConclusive && !firewallScans.includes(scan)),
  );
  const settled = new Set([...whole, ...firewallScans].map(({ protocol }) => protocol));
  const named = [
    ...listed
      .filter(({ state }) => NOT_OPEN_STATES.has(state))
      .map(({ protocol, port }) => ({ protocol, ports: `${port}` })),
    ...notOpen
      .flatMap((summary) => childrenNamed(summary, 'extrareasons'))
      .flatMap((reason) => portList(attribute(reason, 'proto'), attribute(reason, 'ports'))),
  ];
  return [...whole, ...named.filter(({ protocol }) => !settled.has(protocol))];
}

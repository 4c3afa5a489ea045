import { type Probe, statedOrNow } from '../../coverage/probes.ts';
import type { ScannerReport } from '../../imports/scanner-report.ts';
import { AddressSet } from '../../values/address-set.ts';
import { addressText, parseRange, rangeText } from '../../values/addresses.ts';
import type { PlanPart } from '../guard/addresses.ts';
import type { TaskPlan } from '../guard/task.ts';
import { portsText } from '../tools/ports.ts';

/**
 * What a completed piece of a task tried, and when. masscan and naabu report only what answered, so their
 * output cannot tell.
 */
export function probesOfPiece(
  profile: string,
  { addresses, ports }: PlanPart,
  report: ScannerReport | undefined,
  startedAt: number,
): { probes: Probe[]; at: number } {
  const hosts = (report?.hosts ?? []).filter((host) => !host.byName);
  // No later than the piece's own sightings, or its open ports would seem to have closed since.
  const at = hosts.reduce((earliest, host) => statedOrNow(host.seenAt, earliest), startedAt);
  const targetsOf = ({ intervals }: AddressSet): Probe['targets'] =>
    intervals.map((span) => [span.first === span.last ? addressText(span.first) : rangeText(span), at]);

  // Silence on a UDP port proves nothing; nmap's report says which ones it could judge.
  if (profile === 'udp') return { probes: [], at };
  if (profile !== 'discovery')
    return { probes: [{ kind: 'tcp', ports: portsText(ports), targets: targetsOf(addresses) }], at };
  const up = new AddressSet(hosts.filter((host) => host.reachable).map((host) => parseRange(host.address)));
  return { probes: [{ kind: 'silent', ports: '', targets: targetsOf(addresses.subtract(up)) }], at };
}

/** A name was probed on the ports that every one of its addresses was probed on. */
export function probesOfName(profile: string, { name, parts }: TaskPlan, at: number): Probe[] {
  if (!name || profile === 'udp' || profile === 'discovery') return [];
  const sets = parts.map(({ ports }) => new Set(ports));
  const shared = (parts[0]?.ports ?? []).filter((port) => sets.every((set) => set.has(port)));
  return shared.length > 0 ? [{ kind: 'tcp', ports: portsText(shared), targets: [[name, at]] }] : [];
}

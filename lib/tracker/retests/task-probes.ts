import type { Report } from '../imports/report.ts';
import { portsText } from '../scans/tools/ports.ts';
import type { Attempt } from '../scans/worker/attempt.ts';
import { AddressSet } from '../scope/address-set.ts';
import { addressText, parseRange, rangeText } from '../scope/addresses.ts';
import { type Probe, statedOrNow } from './probes.ts';

/** What a completed task tried. masscan and naabu report only what answered, so their output cannot tell. */
export function probesOfTask({ task, plan, startedAt }: Attempt, report: Report | undefined): Probe[] {
  // Silence on a UDP port proves nothing; nmap's report says which ones it could judge.
  if (!plan || task.profile === 'udp') return [];
  const hosts = (report?.hosts ?? []).filter((host) => !host.byName);
  // Never after one of its own sightings, which it would then seem to overrule.
  const at = hosts.reduce((earliest, host) => statedOrNow(host.seenAt, earliest), startedAt);
  const allBut = (addresses: AddressSet, left: typeof hosts): Probe['targets'] =>
    addresses
      .subtract(new AddressSet(left.map((host) => parseRange(host.address))))
      .intervals.map((span) => [span.first === span.last ? addressText(span.first) : rangeText(span), at]);

  if (task.profile === 'discovery')
    return [
      {
        kind: 'silent',
        ports: '',
        targets: allBut(
          plan.addresses,
          hosts.filter((host) => host.reachable || host.timedOut),
        ),
      },
    ];
  const timedOut = hosts.filter((host) => host.timedOut);
  const probes = plan.parts.map(
    ({ addresses, ports }): Probe => ({
      kind: 'tcp',
      ports: portsText(ports),
      targets: allBut(addresses, timedOut),
    }),
  );
  if (plan.name && timedOut.length === 0 && probes.length === 1) probes[0]?.targets.push([plan.name, at]);
  return probes;
}

import { type EngagementScope, OUT_OF_SCOPE, UNDECIDED } from '../../scope/decision.ts';
import type { KeptOut } from '../../scope/kept-out.ts';
import { AddressSet } from '../../values/address-set.ts';
import { addressNumber, addressText } from '../../values/addresses.ts';
import { isIpAddress } from '../../values/asset-value.ts';
import type { Ban } from './bans.ts';

/** Everything that decides whether an address may be scanned. */
export interface ScanBoundary {
  scope: Pick<EngagementScope, 'inScope' | 'excluded'>;
  keptOut: KeptOut;
  bans: Ban[];
}

/** Addresses that may be probed on the same ports. */
export interface PlanPart {
  addresses: AddressSet;
  ports: number[];
}

function within(set: AddressSet, { intervals }: AddressSet): AddressSet {
  const [lowest, highest] = [intervals[0], intervals.at(-1)];
  return lowest && highest ? set.near({ first: lowest.first, last: highest.last }) : new AddressSet([]);
}

/** Names an address of the set that may not be scanned, and why. */
export function whyAddressesAreBlocked(
  addresses: AddressSet,
  { scope, keptOut, bans }: ScanBoundary,
): string | undefined {
  const obstacles: { addresses: AddressSet; reason?: string }[] = [
    { addresses: scope.excluded, reason: OUT_OF_SCOPE },
    keptOut,
    { addresses: addresses.subtract(within(scope.inScope, addresses)), reason: UNDECIDED },
    ...bans,
  ];
  for (const obstacle of obstacles) {
    const [closed] = addresses.intersect(within(obstacle.addresses, addresses)).intervals;
    const address = closed && addressText(closed.first);
    if (address) return `${address} ${obstacle.reason ?? keptOut.reasons.get(address)}`;
  }
  return undefined;
}

export function withoutExclusions(addresses: AddressSet, { scope, keptOut }: ScanBoundary): AddressSet {
  return addresses.subtract(within(scope.excluded, addresses)).subtract(within(keptOut.addresses, addresses));
}

export function openPart(addresses: AddressSet, boundary: ScanBoundary): AddressSet {
  const allowed = withoutExclusions(addresses, boundary).intersect(within(boundary.scope.inScope, addresses));
  return boundary.bans.reduce((rest, ban) => rest.subtract(ban.addresses), allowed);
}

export function servesSite(host: string, port: number, site: string): string {
  return `Port ${port} of ${host} serves ${site}, which ${OUT_OF_SCOPE}`;
}

/** Each address of the set that has an excluded site, with that site by port. */
export function sitesAt(addresses: AddressSet, { ports }: KeptOut): [string, Map<number, string>][] {
  return [...ports].filter(([host]) => isIpAddress(host) && addresses.has(addressNumber(host)));
}

/** Groups addresses by the ports that their excluded sites leave open. A group may have no port left. */
export function byOpenPorts(addresses: AddressSet, ports: number[], keptOut: KeptOut): PlanPart[] {
  const wanted = new Set(ports);
  const groups = new Map<string, string[]>();
  for (const [address, sites] of sitesAt(addresses, keptOut)) {
    const closed = [...sites.keys()]
      .filter((port) => wanted.has(port))
      .sort()
      .join();
    if (closed && !groups.get(closed)?.push(address)) groups.set(closed, [address]);
  }
  const parts = [...groups].map(([closed, members]) => {
    const isClosed = new Set(closed.split(',').map(Number));
    return {
      addresses: AddressSet.parse(members),
      ports: ports.filter((port) => !isClosed.has(port)),
    };
  });
  const rest = addresses.subtract(new AddressSet(parts.flatMap((part) => part.addresses.intervals)));
  return rest.size > 0n ? [{ addresses: rest, ports }, ...parts] : parts;
}

/** Messages that say what an excluded name or site removes from these addresses and ports. */
export function describeKeptOut(
  addresses: AddressSet,
  ports: number[] | undefined,
  keptOut: KeptOut,
): string[] {
  const isWanted = (port: number): boolean => ports?.includes(port) ?? true;
  const kept = [...keptOut.reasons].filter(([address]) => addresses.has(addressNumber(address)));
  const sites = sitesAt(addresses.subtract(keptOut.addresses), keptOut).flatMap(([address, byPort]) =>
    [...byPort].filter(([port]) => isWanted(port)).map(([port, site]) => servesSite(address, port, site)),
  );
  return [...kept.map(([address, reason]) => `${address} ${reason}`), ...sites];
}

export function whyNoPortIsLeft(host: string, ports: number[], keptOut: KeptOut): string | undefined {
  const sites = keptOut.ports.get(host);
  const [port] = ports;
  if (port === undefined || !ports.every((each) => sites?.has(each))) return undefined;
  return servesSite(host, port, sites?.get(port) as string);
}

export function hasNoAddress(name: string): string {
  return `${name} is out of scope, but has no known address, so it blocks none. Check its spelling, or exclude its address`;
}

import { AddressSet } from '../../scope/address-set.ts';
import { addressText, type Interval } from '../../scope/addresses.ts';
import type { EngagementScope } from '../../scope/decision.ts';
import type { Ban } from './operator.ts';
import { OUT_OF_SCOPE, UNDECIDED } from './rules.ts';

export type AddressScope = Pick<EngagementScope, 'inScope' | 'excluded'>;

/** The index of the first interval that does not end before an address. */
function indexFrom(intervals: readonly Interval[], address: bigint): number {
  let low = 0;
  let high = intervals.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((intervals[middle] as Interval).last < address) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The part of a set that can bear on a range, so that a long list of targets does not walk it each time. */
export function near({ intervals }: AddressSet, { first, last }: Interval): AddressSet {
  return new AddressSet(intervals.slice(indexFrom(intervals, first), indexFrom(intervals, last) + 1));
}

/** Names an address of the set that may not be scanned, and why. */
export function whyAddressesAreClosed(
  addresses: AddressSet,
  scope: AddressScope,
  bans: Ban[],
): string | undefined {
  const obstacles: Ban[] = [
    { addresses: scope.excluded, reason: OUT_OF_SCOPE },
    { addresses: addresses.subtract(scope.inScope), reason: UNDECIDED },
    ...bans,
  ];
  for (const obstacle of obstacles) {
    const [closed] = addresses.intersect(obstacle.addresses).intervals;
    if (closed) return `${addressText(closed.first)} ${obstacle.reason}`;
  }
  return undefined;
}

export function openPart(addresses: AddressSet, scope: AddressScope, bans: Ban[]): AddressSet {
  return bans.reduce((rest, ban) => rest.subtract(ban.addresses), addresses.intersect(scope.inScope));
}

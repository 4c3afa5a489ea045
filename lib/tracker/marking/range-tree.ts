import { compareIntervals } from '../values/address-set.ts';
import { addressNumber, type Interval, parseRange } from '../values/addresses.ts';
import type { IpRange, MapAddress, MapRange, RangeMap } from './schemas.ts';

/** Ranges nested deeper than this are listed side by side, so that any JSON reader can take the reply. */
const MAX_NESTING = 32;

interface Placed extends Interval {
  node: MapRange;
}

function nestRanges(sorted: Placed[]): MapRange[] {
  const roots: MapRange[] = [];
  const open: Placed[] = [];
  for (const range of sorted) {
    open.length = open.findLastIndex(({ last }) => last >= range.last) + 1;
    (open.at(-1)?.node.ranges ?? roots).push(range.node);
    if (open.length < MAX_NESTING - 1) open.push(range);
  }
  return roots;
}

/** Puts each address under its innermost range, the one that starts last, and returns the rest. */
function placeAddresses(sorted: Placed[], addresses: MapAddress[]): MapAddress[] {
  const outside: MapAddress[] = [];
  const open: Placed[] = [];
  let next = 0;
  for (const address of addresses) {
    const number = addressNumber(address.value);
    for (let range = sorted[next]; range && range.first <= number; range = sorted[++next]) open.push(range);
    open.length = open.findLastIndex(({ last }) => last >= number) + 1;
    (open.at(-1)?.node.addresses ?? outside).push(address);
  }
  return outside;
}

/** The addresses must be in order. */
export function rangeTree(ranges: IpRange[], addresses: MapAddress[]): Pick<RangeMap, 'ranges' | 'outside'> {
  const sorted = ranges
    .map((range): Placed => ({ ...parseRange(range.cidr), node: { ...range, ranges: [], addresses: [] } }))
    .sort(compareIntervals);
  return { ranges: nestRanges(sorted), outside: placeAddresses(sorted, addresses) };
}

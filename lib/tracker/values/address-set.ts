import { cidrsOf, type Interval, MAPPED_BLOCK, parseRange } from './addresses.ts';

/** By first address, and the wider of two first, so that a range comes before those inside it. */
export function compareIntervals(a: Interval, b: Interval): number {
  return Number(a.first - b.first || b.last - a.last);
}

function merged(intervals: readonly Interval[]): Interval[] {
  const result: Interval[] = [];
  for (const { first, last } of intervals.toSorted(compareIntervals)) {
    const previous = result.at(-1);
    if (!previous || first > previous.last + 1n) result.push({ first, last });
    else if (last > previous.last) previous.last = last;
  }
  return result;
}

/** Both lists are sorted and free of overlaps. */
function without(intervals: readonly Interval[], holes: readonly Interval[]): Interval[] {
  const result: Interval[] = [];
  let next = 0;
  for (let { first, last } of intervals) {
    for (let hole = holes[next]; hole && hole.first <= last; hole = holes[++next]) {
      if (hole.first > first) result.push({ first, last: hole.first - 1n });
      if (hole.last >= first) first = hole.last + 1n;
      // It may reach into the next interval too.
      if (hole.last > last) break;
    }
    if (first <= last) result.push({ first, last });
  }
  return result;
}

/** A set of IPv4 and IPv6 addresses. Its cost follows the number of intervals, never their size. */
export class AddressSet {
  /** Sorted, and neither overlapping nor touching. */
  readonly intervals: readonly Interval[];

  constructor(intervals: readonly Interval[]) {
    // The IPv4-mapped block is removed, or `::/0` would include every excluded IPv4 address again.
    this.intervals = without(merged(intervals), [MAPPED_BLOCK]);
  }

  /** Takes addresses and ranges as text. */
  static parse(texts: readonly string[]): AddressSet {
    return new AddressSet(texts.map(parseRange));
  }

  get size(): bigint {
    return this.intervals.reduce((sum, { first, last }) => sum + last - first + 1n, 0n);
  }

  sizeWithin(span: Interval): bigint {
    return this.near(span).intersect(new AddressSet([span])).size;
  }

  /** The index of the first interval that does not end before an address. */
  #indexFrom(address: bigint): number {
    let low = 0;
    let high = this.intervals.length;
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.intervals[middle] as Interval).last < address) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  has(address: bigint): boolean {
    const interval = this.intervals[this.#indexFrom(address)];
    return interval !== undefined && interval.first <= address;
  }

  /** The intervals near a range, so that checking many ranges does not walk the whole set each time. */
  near({ first, last }: Interval): AddressSet {
    return new AddressSet(this.intervals.slice(this.#indexFrom(first), this.#indexFrom(last) + 1));
  }

  union(other: AddressSet): AddressSet {
    return new AddressSet([...this.intervals, ...other.intervals]);
  }

  subtract(other: AddressSet): AddressSet {
    return new AddressSet(without(this.intervals, other.intervals));
  }

  intersect(other: AddressSet): AddressSet {
    return this.subtract(this.subtract(other));
  }

  /** As scanners take them: blocks, and a single address without its prefix length. */
  toTargets(): string[] {
    return this.toCidrs().map((block) => block.replace(/^([\d.]+)\/32$|\/128$/, '$1'));
  }

  toCidrs(): string[] {
    return this.intervals.flatMap((interval) => [...cidrsOf(interval)]);
  }
}

export const EVERY_ADDRESS = AddressSet.parse(['0.0.0.0/0', '::/0']);

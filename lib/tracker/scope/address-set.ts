import { cidrsOf, type Interval, MAPPED_BLOCK } from './addresses.ts';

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
    // Left in, `::/0` would hold a second spelling of every excluded IPv4 address.
    this.intervals = without(merged(intervals), [MAPPED_BLOCK]);
  }

  get size(): bigint {
    return this.intervals.reduce((sum, { first, last }) => sum + last - first + 1n, 0n);
  }

  sizeWithin(span: Interval): bigint {
    const touching = this.intervals.filter(({ first, last }) => last >= span.first && first <= span.last);
    return new AddressSet(touching).intersect(new AddressSet([span])).size;
  }

  has(address: bigint): boolean {
    let low = 0;
    let high = this.intervals.length;
    while (low < high) {
      const middle = (low + high) >>> 1;
      const { first, last } = this.intervals[middle] as Interval;
      if (address < first) high = middle;
      else if (address > last) low = middle + 1;
      else return true;
    }
    return false;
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

  toCidrs(): string[] {
    return this.intervals.flatMap((interval) => [...cidrsOf(interval)]);
  }
}

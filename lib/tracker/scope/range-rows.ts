import type { Fragment, Sql } from '../../platform/db.ts';
import { AddressSet } from './address-set.ts';
import { addressText, parseRange } from './addresses.ts';
import type { IpRange } from './schemas.ts';

interface Extent {
  cidr: string;
  first_address: string;
  last_address: string;
}

export type RangeRow = Omit<IpRange, 'first_address' | 'last_address' | 'size'>;

export function rangeColumns(sql: Sql): Fragment {
  return sql`id, pentest_id, cidr, label, scope, notes`;
}

/** The columns that follow from a canonical `cidr`. */
export function extentOf(cidr: string): Extent {
  const { first, last } = parseRange(cidr);
  return { cidr, first_address: addressText(first), last_address: addressText(last) };
}

/** A number of addresses in a reply: a decimal string where JSON's numbers would round it. */
export function countOf(size: bigint): number | string {
  return size > Number.MAX_SAFE_INTEGER ? String(size) : Number(size);
}

export function toRange(row: RangeRow): IpRange {
  const { size } = new AddressSet([parseRange(row.cidr)]);
  return {
    ...row,
    ...extentOf(row.cidr),
    size: countOf(size),
  };
}

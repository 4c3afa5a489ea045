import type { Fragment, Sql } from '../../platform/db.ts';
import { loadExcluded } from '../scope/load.ts';
import { AddressSet } from '../values/address-set.ts';
import { addressText, parseRange } from '../values/addresses.ts';
import type { IpRange } from './schemas.ts';

interface Extent {
  cidr: string;
  first_address: string;
  last_address: string;
}

export type RangeRow = Omit<IpRange, 'first_address' | 'last_address' | 'size' | 'effective_scope'>;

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

/** Takes rows of one engagement. */
export async function toRanges(sql: Sql, rows: RangeRow[]): Promise<IpRange[]> {
  if (!rows[0]) return [];
  const excluded = await loadExcluded(sql, rows[0].pentest_id);
  return rows.map((row) => {
    const range = parseRange(row.cidr);
    const addresses = new AddressSet([range]);
    const isOverruled = addresses.subtract(excluded.near(range)).size === 0n;
    return {
      ...row,
      ...extentOf(row.cidr),
      size: countOf(addresses.size),
      effective_scope: isOverruled ? 'out_of_scope' : row.scope,
    };
  });
}

import { plannerFence, preferIndexes } from '../../db/planner.ts';
import type { Sql } from '../../platform/db.ts';
import { AddressSet } from '../values/address-set.ts';
import { parseRange } from '../values/addresses.ts';
import type { AssetValue } from '../values/asset-value.ts';
import { type EngagementScope, type Markings, type Scope, scopeOf, valuesCovering } from './decision.ts';
import { isSite } from './sites.ts';

interface MarkedRange {
  cidr: string;
  scope: Scope;
}

function scopeOfRows(assets: Markings['assets'], ranges: MarkedRange[]): EngagementScope {
  return scopeOf({ assets, ranges: ranges.map(({ cidr, scope }) => ({ ...parseRange(cidr), scope })) });
}

/** An engagement's whole scope. One statement, so that assets and ranges come from one snapshot. */
export async function loadScope(sql: Sql, pentestId: number): Promise<EngagementScope> {
  const [{ assets, ranges }] = await sql<[{ assets: Markings['assets']; ranges: MarkedRange[] }]>`
    select
      (select coalesce(json_agg(a), '[]') from (
        select kind, value, host, scope from tracker_assets where pentest_id = ${pentestId} and scope <> 'undecided') a
      ) as assets,
      (select coalesce(json_agg(r), '[]') from (
        select cidr, scope from tracker_ip_ranges where pentest_id = ${pentestId} and scope <> 'undecided') r
      ) as ranges`;
  return scopeOfRows(assets, ranges);
}

/**
 * The decision on each value, in order, from just the markings that can bear on them.
 * `justRead` are assets whose markings need not be looked up again.
 */
export async function decideScope(
  sql: Sql,
  pentestId: number,
  values: readonly AssetValue[],
  justRead: Markings['assets'] = [],
): Promise<Scope[]> {
  if (values.length === 0) return [];
  const coverings = new Set(values.flatMap(valuesCovering));
  for (const { value } of justRead) coverings.delete(value);
  const addresses = values.flatMap(({ address }) => address ?? []);
  const siteHosts = new Set(values.filter(isSite).map(({ host }) => host));
  const [, assets, ranges] = await sql.batch([
    preferIndexes(sql),
    sql<Markings['assets']>`
      select a.* from unnest(${[...coverings]}::text[]) as wanted (value), lateral (
        select kind, value, host, scope from tracker_assets where pentest_id = ${pentestId} and value = wanted.value ${plannerFence(sql)}) a
      where a.scope <> 'undecided'
      union all
      select a.* from unnest(${[...siteHosts]}::text[]) as wanted (host), lateral (
        select kind, value, host, scope from tracker_assets
        where pentest_id = ${pentestId} and host = wanted.host and scope = 'out_of_scope' ${plannerFence(sql)}) a`,
    sql<MarkedRange[]>`
      select cidr, scope from tracker_ip_ranges,
        (select min(address::inet) as lowest, max(address::inet) as highest from unnest(${addresses}::text[]) as address) span
      where pentest_id = ${pentestId} and scope <> 'undecided' and first_address <= highest and last_address >= lowest`,
  ]);
  return values.map(scopeOfRows([...assets, ...justRead], ranges).decide);
}

/** The addresses that are marked out of scope, alone or in a range. */
export async function loadExcluded(sql: Sql, pentestId: number): Promise<AddressSet> {
  const [{ cidrs }] = await sql<[{ cidrs: string[] }]>`
    select coalesce(json_agg(cidr), '[]') as cidrs from (
      select cidr from tracker_ip_ranges where pentest_id = ${pentestId} and scope = 'out_of_scope'
      union all select value from tracker_assets where pentest_id = ${pentestId} and scope = 'out_of_scope' and kind = 'ip') marked`;
  return AddressSet.parse(cidrs);
}

/** Without one, nothing is out of scope or kept out. */
export async function hasExclusions(sql: Sql, pentestId: number): Promise<boolean> {
  const excluded = sql`where pentest_id = ${pentestId} and scope = 'out_of_scope'`;
  const rows = await sql`
    select from tracker_assets ${excluded} union all select from tracker_ip_ranges ${excluded} limit 1`;
  return rows.length > 0;
}

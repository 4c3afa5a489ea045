import type { Sql } from '../../platform/db.ts';
import { countOf } from '../marking/range-rows.ts';
import { listRanges } from '../marking/ranges.ts';
import type { RangeQuery } from '../marking/schemas.ts';
import type { Page } from '../operations/lists.ts';
import { loadKeptOut } from '../scope/kept-out.ts';
import { loadScope } from '../scope/load.ts';
import { AddressSet } from '../values/address-set.ts';
import { addressNumber, parseRange } from '../values/addresses.ts';
import type { Funnel, RangeFunnel } from './schemas.ts';
import { loadCoverage } from './store.ts';

type FunnelSets = Record<keyof Funnel, AddressSet>;

async function loadFunnel(sql: Sql, pentestId: number): Promise<FunnelSets> {
  const [scope, keptOut, covered, [{ up }]] = await Promise.all([
    loadScope(sql, pentestId),
    loadKeptOut(sql, pentestId),
    loadCoverage(sql, pentestId),
    sql<[{ up: string[] }]>`
      select coalesce(json_agg(value), '[]') as up from tracker_assets
      where pentest_id = ${pentestId} and kind = 'ip' and reachability = 'up'`,
  ]);
  const inScope = scope.inScope.subtract(keptOut.addresses);
  const alive = new AddressSet(up.map(addressNumber).map((number) => ({ first: number, last: number })));
  return {
    in_scope: inScope,
    // A host that is known to be up counts as discovered.
    discovery: inScope.intersect(covered.discovery.union(alive)),
    alive: inScope.intersect(alive),
    ports: inScope.intersect(covered.ports),
    services: inScope.intersect(covered.services),
  };
}

function counted(sets: FunnelSets, sizeOf: (set: AddressSet) => bigint): Funnel {
  return Object.fromEntries(
    Object.entries(sets).map(([step, set]) => [step, countOf(sizeOf(set))]),
  ) as Funnel;
}

export async function getFunnel(sql: Sql, pentestId: number): Promise<Funnel> {
  return counted(await loadFunnel(sql, pentestId), (set) => set.size);
}

export async function listRangeFunnels(
  sql: Sql,
  pentestId: number,
  query: RangeQuery,
): Promise<Page<RangeFunnel>> {
  const [sets, page] = await Promise.all([loadFunnel(sql, pentestId), listRanges(sql, pentestId, query)]);
  const items = page.items.map(({ id, cidr, label, scope }) => {
    const span = parseRange(cidr);
    return { id, range_id: id, cidr, label, scope, ...counted(sets, (set) => set.sizeWithin(span)) };
  });
  return { ...page, items };
}

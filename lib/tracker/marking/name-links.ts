import { inTimedBatches, readColumn, readInBatches } from '../../db/long-reads.ts';
import { plannerFence, readByIndexes, usingAddressIndex, withoutIndex } from '../../db/planner.ts';
import type { Fragment, Sql } from '../../platform/db.ts';

export const MAX_MAP_NAMES = 100_000;
export const HOSTS_AT_ONCE = 4000;

export interface NameLink {
  address: string;
  name: string;
}

/** A subquery of the links at a host: the names observed on an address, and the addresses observed on a name. */
function linksAt(sql: Sql, pentestId: number, host: Fragment): Fragment {
  const observations = sql`
    select asset_id, kind, named_host from tracker_observations where kind in ('dns_record', 'subdomain', 'ip')`;
  return sql`(
    select case when holder = 'ip' then value else named_host end as address,
      case when holder = 'ip' then named_host else value end as name
    from (
      select a.kind as holder, a.value, o.kind, o.named_host
      from (select id, kind, value from tracker_assets where pentest_id = ${pentestId} and value = ${host} ${plannerFence(sql)}) a,
        lateral (${observations} and asset_id = a.id ${plannerFence(sql)}) o
      union all
      select a.kind, a.value, o.kind, o.named_host
      from (${observations} and ${withoutIndex(sql, 'pentest_id')} = ${pentestId} and named_host = ${host} ${plannerFence(sql)}) o,
        lateral (select kind, value from tracker_assets where id = o.asset_id ${plannerFence(sql)}) a) observed
    where named_host is not null and (holder = 'ip' and kind <> 'ip' or holder = 'domain' and kind <> 'subdomain'))`;
}

/** Each address's links, by name. There is one more than `MAX_MAP_NAMES` if some were left out. */
export async function linksOf(sql: Sql, pentestId: number, addresses: string[]): Promise<NameLink[]> {
  const links: NameLink[] = [];
  await inTimedBatches(sql, addresses, HOSTS_AT_ONCE, async (batch) => {
    const query = sql<NameLink[]>`
      select address, name from unnest(${batch}::text[]) as given, lateral ${linksAt(sql, pentestId, sql`given`)} link
      where address = given order by name limit ${MAX_MAP_NAMES + 1 - links.length}`;
    for (const link of await readByIndexes(sql, query)) links.push(link);
    return links.length <= MAX_MAP_NAMES;
  });
  return links;
}

/** In order, the domain assets that are under no address of the map. */
export async function unplacedNames(sql: Sql, pentestId: number): Promise<string[]> {
  const names = await readColumn<string>(
    sql,
    sql`select value from tracker_assets
      where pentest_id = ${pentestId} and ${usingAddressIndex(sql)} and address is null and kind = 'domain' order by address, value`,
  );
  const rows = await readInBatches(
    sql,
    names,
    HOSTS_AT_ONCE,
    (batch) => sql<{ given: string }[]>`
      select given from unnest(${batch}::text[]) as given where not exists (
        select from ${linksAt(sql, pentestId, sql`given`)} link, lateral (
          select address from tracker_assets where pentest_id = ${pentestId} and value = link.address ${plannerFence(sql)}) a
        where link.name = given and a.address is not null ${plannerFence(sql)})
      order by given collate "C"`,
  );
  return rows.map(({ given }) => given);
}

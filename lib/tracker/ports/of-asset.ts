import { plannerFence } from '../../db/planner.ts';
import type { Fragment, Sql } from '../../platform/db.ts';
import { type AssetNames, isHostOf } from '../hosts/asset-names.ts';
import { isAddress, pairedHosts } from '../hosts/paired-hosts.ts';

/**
 * The hosts whose ports an asset lists. Where several have a service, the lowest `place` wins. `elsewhere`
 * holds a paired name's addresses that are not the asset's.
 */
function listedHosts(sql: Sql, pentestId: number, identity: AssetNames, own: string[]): Fragment {
  const pairedWith = (host: Fragment): Fragment => pairedHosts(sql, sql`${pentestId}`, host);
  return sql`
    select host collate "C", case when host = ${identity.subject.host} then 0 else 1 end as place,
      false as apart, '{}'::text[] as elsewhere
    from unnest(${own}::text[]) host
    union all
    select host, 2, ${isAddress(sql, sql`host`)}, array(
      select other.host from ${pairedWith(sql`paired.host`)} other
      where not ${isAddress(sql, sql`paired.host`)} and other.host <> all(${own}::text[]))
    from (select distinct p.host from unnest(${own}::text[]) own, lateral ${pairedWith(sql`own`)} p) paired
    where not ${isHostOf(sql, sql`host`, identity)}`;
}

/** One row for each service. Only a name's several addresses stay apart, as they are several machines. */
function servicesOf(sql: Sql, pentestId: number, hosts: Fragment): Fragment {
  const ports = sql`from tracker_ports where pentest_id = ${pentestId}`;
  return sql`
    select p.* from (
      select p.id, rank() over (
        partition by p.port, p.protocol order by h.place, case when not h.apart then h.host end) as choice
      from (${hosts} ${plannerFence(sql)}) h, lateral (select id, port, protocol, state ${ports} and host = h.host ${plannerFence(sql)}) p
      where not exists (
        select from unnest(h.elsewhere) other, lateral (
          select ${ports} and host = other and port = p.port and protocol = p.protocol and state = p.state ${plannerFence(sql)}) same
        ${plannerFence(sql)})
    ) ranked, lateral (select * from tracker_ports where id = ranked.id ${plannerFence(sql)}) p
    where choice = 1`;
}

/** A subquery, in brackets: the rows of `tracker_ports` that an asset lists. */
export function portsOfAsset(sql: Sql, pentestId: number, identity: AssetNames): Fragment {
  const own = [...new Set(identity.hosts.filter((host) => !host.startsWith('*.')))];
  const wildcards = identity.hosts.filter((host) => host.startsWith('*.'));
  const services = servicesOf(sql, pentestId, listedHosts(sql, pentestId, identity, own));
  if (wildcards.length === 0) return sql`(${services})`;
  // The names below a wildcard are different hosts, so each keeps all its rows.
  const below = sql`
    select * from tracker_ports where pentest_id = ${pentestId} and address is null
      and ${isHostOf(sql, sql`host`, { ...identity, hosts: wildcards })}`;
  return own.length === 0
    ? sql`(${below})`
    : sql`(${services} union all ${below} and host <> all(${own}::text[]))`;
}

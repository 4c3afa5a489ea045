import type { Fragment, Sql } from '../../platform/db.ts';
import { allPairs, isAddress } from '../assets/paired-hosts.ts';

/**
 * Each `host` whose ports may repeat those of an `original`. An address never repeats a name, not even
 * as its alias, so two rows cannot cancel each other.
 */
function repeaters(sql: Sql, pentestId: number): Fragment {
  return sql`
    select name as host, address as original from ${allPairs(sql, pentestId)} pair
    union all
    select case when reversed then a.value else l.value end, case when reversed then l.value else a.value end
    from tracker_aliases l, lateral (
      select kind, value, kind = 'domain' and ${isAddress(sql, sql`l.value`)} as reversed
      from tracker_assets where id = l.asset_id offset 0) a
    where l.pentest_id = ${pentestId} and a.kind in ('ip', 'domain')`;
}

/** A number, in brackets: the open ports, without those that repeat a paired address's or an asset's own. */
export function countOpenServices(sql: Sql, pentestId: number): Fragment {
  const open = sql`from tracker_ports where pentest_id = ${pentestId} and state = 'open'`;
  // `offset 0` keeps each step one index probe, also when an import has outgrown the statistics.
  return sql`(
    select (select count(*) ${open}) - count(*)
    from (select host, array_agg(original) as originals from (${repeaters(sql, pentestId)}) r group by host) r,
      lateral (select port, protocol ${open} and host = r.host offset 0) p
    where exists (
      select from unnest(r.originals) original,
        lateral (select ${open} and host = original and port = p.port and protocol = p.protocol offset 0) same
      offset 0))`;
}

import { plannerFence } from '../../db/planner.ts';
import type { Fragment, Sql } from '../../platform/db.ts';
import { allPairs, isAddress } from '../hosts/paired-hosts.ts';

/**
 * Each `host` whose ports may duplicate those of an `original`. An address never duplicates a name, not even
 * as its alias, so two rows cannot both be dropped as each other's duplicate.
 */
function repeaters(sql: Sql, pentestId: number): Fragment {
  return sql`
    select name as host, address as original from ${allPairs(sql, pentestId)} pair
    union all
    select case when reversed then a.value else l.value end, case when reversed then l.value else a.value end
    from tracker_aliases l, lateral (
      select kind, value, kind = 'domain' and ${isAddress(sql, sql`l.value`)} as reversed
      from tracker_assets where id = l.asset_id ${plannerFence(sql)}) a
    where l.pentest_id = ${pentestId} and a.kind in ('ip', 'domain')`;
}

function openPorts(sql: Sql, pentestId: number): Fragment {
  return sql`from tracker_ports where pentest_id = ${pentestId} and state = 'open'`;
}

/** The open ports `p` that repeat a paired address's or an asset's own. */
function repeatedPorts(sql: Sql, pentestId: number): Fragment {
  const open = openPorts(sql, pentestId);
  return sql`
    from (select host, array_agg(original) as originals from (${repeaters(sql, pentestId)}) r group by host) r,
      lateral (select id, port, protocol ${open} and host = r.host ${plannerFence(sql)}) p
    where exists (
      select from unnest(r.originals) original,
        lateral (select ${open} and host = original and port = p.port and protocol = p.protocol ${plannerFence(sql)}) same
      ${plannerFence(sql)})`;
}

/** A number, in brackets: the open ports, without the repeated ones. */
export function countOpenServices(sql: Sql, pentestId: number): Fragment {
  return sql`(select (select count(*) ${openPorts(sql, pentestId)}) - count(*) ${repeatedPorts(sql, pentestId)})`;
}

/** A subquery, in brackets: the rows of `tracker_ports`, without the repeated ones. */
export function portsWithoutRepeats(sql: Sql, pentestId: number): Fragment {
  // `except` is never a nested loop, whatever the statistics say.
  return sql`(
    select p.* from (
      select id from tracker_ports where pentest_id = ${pentestId}
      except select p.id ${repeatedPorts(sql, pentestId)}) kept,
    lateral (select * from tracker_ports where id = kept.id ${plannerFence(sql)}) p)`;
}

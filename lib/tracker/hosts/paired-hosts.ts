import { plannerFence, withoutIndex } from '../../db/planner.ts';
import type { Fragment, Sql } from '../../platform/db.ts';

// A name and an address are paired by an A or AAAA record on the address, or by an address observed on the
// name. A reverse-DNS name does not pair, since an address's owner can set it to anything. Nor does a
// subdomain's `data.ip`, as no index leads from the address to it.

/** Whether a canonical host is an address. A name has a letter in its last label, and no colon. */
export function isAddress(sql: Sql, host: Fragment): Fragment {
  return sql`(${host} ~ '^[0-9.]+$|:')`;
}

/** Whether the observation `o` pairs the host that it names with its asset `a`. */
function pairs(sql: Sql): Fragment {
  return sql`case when ${isAddress(sql, sql`o.named_host`)} then a.kind = 'domain'
    else a.kind = 'ip' and o.kind = 'dns_record' and o.named_host is not null
      and upper(o.data ->> 'type') in ('A', 'AAAA') end`;
}

function records(sql: Sql): Fragment {
  return sql`select asset_id, kind, named_host, data from tracker_observations where kind in ('ip', 'dns_record')`;
}

function assetOfRecord(sql: Sql): Fragment {
  return sql`lateral (select kind, value from tracker_assets where id = o.asset_id ${plannerFence(sql)}) a`;
}

/**
 * A subquery, in brackets, with the column `host`: the addresses of a name, or the names of an address,
 * each once. The arguments may be columns of the query around it.
 */
export function pairedHosts(sql: Sql, pentestId: Fragment, host: Fragment): Fragment {
  // The index of record targets spares a host its URLs, which that of `named_host` also holds.
  return sql`(
    select other.host from (select (${pentestId})::bigint, (${host})::text collate "C") given (pentest_id, host), lateral (
      select o.named_host as host
      from (select id, kind from tracker_assets where pentest_id = given.pentest_id and value = given.host ${plannerFence(sql)}) a,
        lateral (${records(sql)} and asset_id = a.id ${plannerFence(sql)}) o
      where ${pairs(sql)}
      union
      select a.value
      from (${records(sql)} and ${withoutIndex(sql, 'pentest_id')} = given.pentest_id
          and tracker_record_target(value) collate "C" = given.host ${plannerFence(sql)}) o,
        ${assetOfRecord(sql)}
      where o.named_host = given.host and ${pairs(sql)}) other)`;
}

/** A subquery, in brackets, with every pair of an engagement as `name` and `address`. A pair can come twice. */
export function allPairs(sql: Sql, pentestId: number): Fragment {
  return sql`(
    select case when a.kind = 'ip' then o.named_host else a.value end as name,
      case when a.kind = 'ip' then a.value else o.named_host end as address
    from (${records(sql)} and pentest_id = ${pentestId} and named_host is not null ${plannerFence(sql)}) o, ${assetOfRecord(sql)}
    where ${pairs(sql)})`;
}

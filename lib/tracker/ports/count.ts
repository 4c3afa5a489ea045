import { inTimedBatches, readColumn } from '../../db/long-reads.ts';
import { plannerFence, usingAddressIndex } from '../../db/planner.ts';
import type { Fragment, Sql } from '../../platform/db.ts';
import { isAddress, pairedHosts } from '../hosts/paired-hosts.ts';

const HOSTS_AT_ONCE = 2000;

function openPorts(sql: Sql, pentestId: number): Fragment {
  return sql`from tracker_ports where pentest_id = ${pentestId} and state = 'open'`;
}

/**
 * The hosts whose ports those of `given.host` may duplicate. An address never duplicates a name, not even
 * as its alias, so two rows cannot both be dropped as each other's duplicate.
 */
function originals(sql: Sql, pentestId: number): Fragment {
  const isName = sql`not ${isAddress(sql, sql`given.host`)}`;
  const isGiven = sql`pentest_id = ${pentestId} and value = given.host ${plannerFence(sql)}`;
  return sql`array(
    select paired.host from ${pairedHosts(sql, sql`${pentestId}`, sql`given.host`)} paired where ${isName}
    union all
    select a.value from (select asset_id from tracker_aliases where ${isGiven}) l,
      lateral (select kind, value from tracker_assets where id = l.asset_id ${plannerFence(sql)}) a
    where a.kind = 'ip' or a.kind = 'domain' and ${isName}
    union all
    select l.value from (select id, kind from tracker_assets where ${isGiven}) a,
      lateral (select value from tracker_aliases where asset_id = a.id ${plannerFence(sql)}) l
    where a.kind = 'domain' and ${isAddress(sql, sql`l.value`)})`;
}

/** The ids of the open ports that repeat a paired address's or an asset's own. */
export async function repeatedPorts(sql: Sql, pentestId: number): Promise<number[]> {
  const open = openPorts(sql, pentestId);
  // Only a name or an alias can repeat another host.
  const hosts = await readColumn<string>(
    sql,
    sql`(select distinct on (address, host) host from tracker_ports
        where pentest_id = ${pentestId} and address is null and ${usingAddressIndex(sql)} order by address, host)
      union select value from tracker_aliases where pentest_id = ${pentestId}`,
  );
  const ids: number[] = [];
  await inTimedBatches(sql, hosts, HOSTS_AT_ONCE, async (batch) => {
    const repeated = sql`
      select p.id from (select host collate "C" from unnest(${batch}::text[]) as host) given,
        lateral (select ${originals(sql, pentestId)} as originals ${plannerFence(sql)}) known,
        lateral (select id, port, protocol ${open} and host = given.host ${plannerFence(sql)}) p
      where exists (
        select from unnest(known.originals) original,
          lateral (select ${open} and host = original and port = p.port and protocol = p.protocol ${plannerFence(sql)}) same
        ${plannerFence(sql)})`;
    for (const id of await readColumn(sql, repeated)) ids.push(id);
  });
  return ids;
}

/** The open ports, without the repeated ones. */
export async function countOpenServices(sql: Sql, pentestId: number): Promise<number> {
  const repeated = await repeatedPorts(sql, pentestId);
  const [{ count }] = await sql<[{ count: number }]>`select count(*) ${openPorts(sql, pentestId)}`;
  // Ports may have been deleted in between.
  return Math.max(0, count - repeated.length);
}

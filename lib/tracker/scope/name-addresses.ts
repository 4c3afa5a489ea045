import type postgres from 'postgres';
import { inBatches } from '../../db/batches.ts';
import { readInBatches } from '../../db/long-reads.ts';
import { plannerFence, withoutIndex } from '../../db/planner.ts';
import type { Sql } from '../../platform/db.ts';
import { tryAssetValue } from '../values/asset-value.ts';

/** A name and an address that any source has linked. It can block an address, but never gives scope. */
export interface NameAddress {
  name: string;
  address: string;
}

const NAMES_AT_ONCE = 2000;
/** Beyond this, reading every name is quicker than matching each against each wildcard. */
const MAX_WILDCARDS_MATCHED = 20;

/** Patterns for `like any` that match at least the names below these wildcards. */
export function patternsBelow(wildcards: string[]): string[] {
  if (wildcards.length > MAX_WILDCARDS_MATCHED) return ['%'];
  return wildcards.map((wildcard) => `%${wildcard.slice(1).replace(/[\\%_]/g, '\\$&')}`);
}

/** At least those of the engagement's known names that lie below these wildcards. */
export async function namesBelow(sql: Sql, pentestId: number, wildcards: string[]): Promise<string[]> {
  if (wildcards.length === 0) return [];
  const [{ names }] = await sql<[{ names: string[] }]>`
    select coalesce(json_agg(distinct name), '[]') as names from (
      select host as name from tracker_assets where pentest_id = ${pentestId}
      union all select value from tracker_aliases where pentest_id = ${pentestId}
      union all select named_host from tracker_observations where pentest_id = ${pentestId} and named_host is not null
      union all select name from tracker_name_addresses where pentest_id = ${pentestId}) known
    where name like any(${patternsBelow(wildcards)}::text[])`;
  return names;
}

function selectAddresses(sql: Sql, pentestId: number, hosts: string[]): postgres.PendingQuery<NameAddress[]> {
  // Reports give these as notes, which no index covers.
  const shortNames = hosts.filter((host) => !/[.:]/.test(host));
  return sql<NameAddress[]>`
    with wanted as (select name collate "C" as name from unnest(${hosts}::text[]) as name),
    mentions as (
      select name, o.* from wanted, lateral (
        select asset_id, kind, data from tracker_observations
        where ${withoutIndex(sql, 'pentest_id')} = ${pentestId} and named_host = name ${plannerFence(sql)}) o
      where o.kind in ('dns_record', 'subdomain')
      union all select lower(data ->> 'hostname'), asset_id, kind, data from tracker_observations
      where ${shortNames.length > 0} and pentest_id = ${pentestId} and kind = 'note'
        and lower(data ->> 'hostname') = any(${shortNames}::text[])),
    own as (
      select name, a.id from wanted, lateral (
        select id from tracker_assets where pentest_id = ${pentestId} and value = name
        union all select asset_id from tracker_aliases where pentest_id = ${pentestId} and value = name ${plannerFence(sql)}) a),
    machines as (
      select name, id from own
      union select name, asset_id from mentions m, lateral (select kind from tracker_assets where id = asset_id ${plannerFence(sql)}) a
      where a.kind = 'ip' or upper(m.data ->> 'type') in ('A', 'AAAA', 'PTR')),
    sites as (
      select name, a.id from wanted, lateral (
        select id from tracker_assets where pentest_id = ${pentestId} and host = name and host <> value ${plannerFence(sql)}) a)
    select name, data ->> 'ip' as address from mentions where data ->> 'ip' is not null
    union select name, spelling.value from machines m, lateral (
      select value from tracker_assets where id = m.id
      union all select value from tracker_aliases where asset_id = m.id ${plannerFence(sql)}) spelling
    union select name, tracker_record_target(o.value) from (table own union table sites) holder, lateral (
      select value from tracker_observations where asset_id = holder.id and kind in ('ip', 'dns_record') ${plannerFence(sql)}) o
    union select wanted.name, kept.address from wanted, lateral (
      select address from tracker_name_addresses where pentest_id = ${pentestId} and name = wanted.name ${plannerFence(sql)}) kept`;
}

/**
 * The addresses that the engagement knows for these hosts. Unlike `pairedHosts` it takes every hint,
 * reverse names too, since here a wrong one only keeps a host out of a scan.
 */
export async function knownAddressesOf(sql: Sql, pentestId: number, hosts: string[]): Promise<NameAddress[]> {
  const rows = await readInBatches(sql, hosts, NAMES_AT_ONCE, (batch) =>
    selectAddresses(sql, pentestId, batch),
  );
  return rows.flatMap(({ name, address }) => {
    const value = /^[\d.]+$|:.*:/.test(address) && tryAssetValue(address, 'ip')?.value;
    return value && value !== name ? { name, address: value } : [];
  });
}

/** Stores the pairs separately, because the records that they came from can be deleted. */
export async function storeNameAddresses(sql: Sql, pentestId: number, pairs: NameAddress[]): Promise<void> {
  for (const batch of inBatches(pairs))
    await sql`
    insert into tracker_name_addresses (pentest_id, name, address)
    select ${pentestId}, name, address from json_to_recordset(${JSON.stringify(batch)}::text::json) as n (name text, address text)
    order by name, address on conflict do nothing`;
}

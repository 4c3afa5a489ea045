import { rowsWithIds } from '../../db/long-reads.ts';
import { plannerFence, usingAddressIndex, withoutIndex } from '../../db/planner.ts';
import type { Fragment, Sql } from '../../platform/db.ts';
import { placesWithIds } from '../findings/place-batches.ts';
import { isListed, placesOnHost } from '../findings/place-conditions.ts';
import type { NodeType } from './nodes.ts';

/**
 * A link that the data implies, always within one engagement. `forward` selects the ids that the row `n`
 * of the type `from` leads to, and `backward` those that lead to the row `n` of the type `to`.
 * A finding leads forward part by part, as `partsOfFindings` gives it.
 */
interface ImpliedLink {
  kind: string;
  from: NodeType;
  to: NodeType;
  forward: Fragment;
  backward: Fragment;
}

/** The value and aliases of the asset `n`, as `own.value`. */
function ownValues(sql: Sql): Fragment {
  return sql`(select n.value union all select value from tracker_aliases where asset_id = n.id) own`;
}

/** The assets with this value or alias, as `named.id` and `named.kind`. */
function assetsNamed(sql: Sql, value: Fragment): Fragment {
  const matches = sql`pentest_id = n.pentest_id and value = ${value} collate "C"`;
  return sql`lateral (
    select id, kind from tracker_assets where ${matches}
    union all
    select asset_id, (select kind from tracker_assets where id = asset_id) from tracker_aliases where ${matches}
    ${plannerFence(sql)}) named`;
}

function portsOf(sql: Sql, host: Fragment): Fragment {
  return sql`lateral (
    select id, host, port, protocol from tracker_ports
    where pentest_id = n.pentest_id and host = ${host} collate "C" ${plannerFence(sql)}) p`;
}

function isRecord(sql: Sql): Fragment {
  return sql`kind in ('ip', 'dns_record')`;
}

function recordsOf(sql: Sql, target: Fragment): Fragment {
  return sql`lateral (
    select id, asset_id from tracker_observations
    where ${withoutIndex(sql, 'pentest_id')} = n.pentest_id and tracker_record_target(value) collate "C" = ${target} and ${isRecord(sql)}
    ${plannerFence(sql)}) r`;
}

/** The assets of the other kind that a DNS record or an alias ties to the name or address `n`. */
function counterparts(sql: Sql, kind: 'domain' | 'ip'): Fragment {
  return sql`
    select distinct id from (
      select named.id, named.kind from (
        select tracker_record_target(value) collate "C" from tracker_observations where asset_id = n.id and ${isRecord(sql)}
        union select value from ${ownValues(sql)}
      ) pointed (value), ${assetsNamed(sql, sql`pointed.value`)}
      union all
      select asset_id, (select kind from tracker_assets where id = asset_id) from ${ownValues(sql)}, ${recordsOf(sql, sql`own.value`)}
    ) tied where n.kind = ${kind} and kind = ${kind === 'ip' ? 'domain' : 'ip'}`;
}

/** The rows `n`: the own fields of these findings, and these places of findings. */
export function partsOfFindings(sql: Sql, findingIds: number[], placeIds: number[]): Fragment {
  return sql`(
    select id, pentest_id, affected_asset, tags, null as location from ${rowsWithIds(sql, 'tracker_findings', 'f', findingIds)}
    union all
    select f.id, f.pentest_id, null, '', o.location from ${placesWithIds(sql, placeIds)} where ${isListed(sql)}
    ${plannerFence(sql)}) n`;
}

function findingTargets(sql: Sql): Fragment {
  return sql`unnest(tracker_finding_targets(n.affected_asset, n.tags, array[n.location])) target`;
}

/** `target` is a value or a port on `host`. */
function findingsNaming(sql: Sql, target: Fragment, host: Fragment): Fragment {
  // Reading a location is slow, and the path of a URL has no bearing on its site or port.
  const shortened = sql`case when btrim(location) = ${target} or location !~* '^[a-z]+://' then location
    else split_part(location, '/', 1) || '//' || split_part(location, '/', 3) || '/' end`;
  // The engagement is tested afterwards, or the planner might compute the targets of all its findings.
  return sql`(
    select id from (
      select id, pentest_id, deleted_at from tracker_findings
      where graph_targets @> array[${target}] ${plannerFence(sql)}) named
    where pentest_id = n.pentest_id and deleted_at is null
    union
    select f.id ${placesOnHost(sql, sql`n.pentest_id`, host, shortened)}
      and (o.host = ${target} or ${target} = any(tracker_finding_targets(null, '', array[o.location])))) f`;
}

/** The most informative first, because a truncated walk keeps the first ones. */
export function impliedLinks(sql: Sql): ImpliedLink[] {
  return [
    {
      kind: 'affects',
      from: 'finding',
      to: 'asset',
      forward: sql`select distinct named.id from ${findingTargets(sql)}, ${assetsNamed(sql, sql`target`)}`,
      backward: sql`select distinct f.id from ${ownValues(sql)}, lateral ${findingsNaming(sql, sql`own.value`, sql`own.value`)}`,
    },
    {
      kind: 'affects',
      from: 'finding',
      to: 'port',
      forward: sql`
        select p.id from ${findingTargets(sql)}, ${portsOf(sql, sql`split_part(target, ' ', 1)`)}
        where target = p.host || ' ' || p.port || ' ' || p.protocol`,
      backward: sql`select f.id from ${findingsNaming(sql, sql`n.host || ' ' || n.port || ' ' || n.protocol`, sql`n.host`)}`,
    },
    {
      kind: 'resolves_to',
      from: 'asset',
      to: 'asset',
      forward: counterparts(sql, 'domain'),
      backward: counterparts(sql, 'ip'),
    },
    {
      kind: 'in_range',
      from: 'asset',
      to: 'ip_range',
      forward: sql`
        select id from tracker_ip_ranges
        where n.kind = 'ip' and pentest_id = n.pentest_id and n.address between first_address and last_address`,
      backward: sql`
        select id from tracker_assets
        where kind = 'ip' and pentest_id = n.pentest_id and address between n.first_address and n.last_address
          and ${usingAddressIndex(sql)}
        order by address`,
    },
    {
      kind: 'has_port',
      from: 'asset',
      to: 'port',
      forward: sql`select p.id from ${ownValues(sql)}, ${portsOf(sql, sql`own.value`)}`,
      backward: sql`select named.id from ${assetsNamed(sql, sql`n.host`)}`,
    },
    {
      // A scanned name that is no asset is known by its DNS record, which then holds its ports.
      kind: 'has_port',
      from: 'observation',
      to: 'port',
      forward: sql`
        select p.id from ${portsOf(sql, sql`tracker_record_target(n.value)`)}
        where ${isRecord(sql)} and not exists (select from ${assetsNamed(sql, sql`tracker_record_target(n.value)`)})`,
      backward: sql`
        select r.id from ${recordsOf(sql, sql`n.host`)} where not exists (select from ${assetsNamed(sql, sql`n.host`)})`,
    },
    {
      kind: 'has_endpoint',
      from: 'asset',
      to: 'api_endpoint',
      forward: sql`select id from tracker_api_endpoints where asset_id = n.id`,
      backward: sql`select n.asset_id as id`,
    },
    {
      kind: 'observed_on',
      from: 'observation',
      to: 'asset',
      forward: sql`select n.asset_id as id`,
      backward: sql`select id from tracker_observations where asset_id = n.id`,
    },
  ];
}

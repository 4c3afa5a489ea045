import { Refusal } from '../../core/refusal.ts';
import { readInBatches } from '../../db/long-reads.ts';
import { plannerFence, usingAddressIndex } from '../../db/planner.ts';
import type { Fragment, Sql } from '../../platform/db.ts';
import { type Page, pageFromList } from '../operations/lists.ts';
import { flagKeptOut } from '../scope/kept-out.ts';
import { AddressSet, EVERY_ADDRESS } from '../values/address-set.ts';
import { addressText, parseRange } from '../values/addresses.ts';
import { HOSTS_AT_ONCE, linksOf, unplacedNames } from './name-links.ts';
import { attachNames } from './range-map.ts';
import { type RangeRow, rangeColumns, toRanges } from './range-rows.ts';
import type { BranchQuery, IpRange, MapAddress, MapHost, MapPort } from './schemas.ts';

const MAX_PORTS_OF_A_HOST = 100;

type HostRow = Omit<MapHost, 'ports'>;

function hostColumns(sql: Sql): Fragment {
  return sql`id, value, reachability, scope, effective_scope`;
}

function addressesIn(sql: Sql, pentestId: number, within: AddressSet, holes: RangeRow[]): Fragment {
  const { intervals } = within.subtract(new AddressSet(holes.map(({ cidr }) => parseRange(cidr))));
  const firsts = intervals.map(({ first }) => addressText(first));
  const lasts = intervals.map(({ last }) => addressText(last));
  return sql`
    select a.* from unnest(${firsts}::text[], ${lasts}::text[]) as span (low, high), lateral (
      select ${hostColumns(sql)}, address from tracker_assets
      where pentest_id = ${pentestId} and ${usingAddressIndex(sql)} and kind = 'ip'
        and address between low::inet and high::inet ${plannerFence(sql)}) a`;
}

function domainsNamed(sql: Sql, pentestId: number, values: string[]): Promise<HostRow[]> {
  return readInBatches(
    sql,
    values,
    HOSTS_AT_ONCE,
    (batch) => sql<HostRow[]>`
    select a.* from unnest(${batch}::text[]) with ordinality as wanted (name, place), lateral (
      select ${hostColumns(sql)} from tracker_assets where pentest_id = ${pentestId} and value = name and kind = 'domain' ${plannerFence(sql)}) a
    order by place`,
  );
}

async function withDetails(sql: Sql, pentestId: number, rows: HostRow[]): Promise<MapAddress[]> {
  if (rows.length === 0) return [];
  const hosts = new Map(
    rows.map((row): [string, MapAddress] => [row.value, { ...row, names: [], ports: [] }]),
  );
  const values = [...hosts.keys()];
  const [ports, links] = await Promise.all([
    sql<(MapPort & { host: string })[]>`
      select p.* from unnest(${values}::text[]) as wanted (value), lateral (
        select id, host, port, protocol, state, service from tracker_ports
        where pentest_id = ${pentestId} and host = wanted.value and state = 'open'
        order by port, protocol limit ${MAX_PORTS_OF_A_HOST}) p`,
    linksOf(sql, pentestId, values),
  ]);
  const domains = await domainsNamed(
    sql,
    pentestId,
    links.map(({ name }) => name),
  );
  for (const { host, ...port } of ports) hosts.get(host)?.ports.push(port);
  const byName = new Map(domains.map((row) => [row.value, { ...row, ports: [] }]));
  await attachNames(sql, pentestId, links, hosts, byName);
  return flagKeptOut(sql, pentestId, [...hosts.values()]);
}

function outermost(ranges: RangeRow[]): RangeRow[] {
  let reach = -1n;
  return ranges.filter(({ cidr }) => {
    const { last } = parseRange(cidr);
    if (last <= reach) return false;
    reach = last;
    return true;
  });
}

async function childrenOf(
  sql: Sql,
  pentestId: number,
  of?: string,
): Promise<{ ranges: RangeRow[]; hosts?: Fragment }> {
  const all = await sql<RangeRow[]>`
    select ${rangeColumns(sql)} from tracker_ip_ranges where pentest_id = ${pentestId}
    order by first_address, last_address desc`;
  if (!of) return { ranges: outermost(all) };
  if (of === 'outside') return { ranges: [], hosts: addressesIn(sql, pentestId, EVERY_ADDRESS, all) };
  const place = all.findIndex(({ cidr }) => cidr === of);
  if (place < 0) throw new Refusal('not_found', `The range ${of} is not declared`);
  // As in the whole map, an address in several ranges goes under the one that starts last.
  const later = all.slice(place + 1);
  const { last } = parseRange(of);
  const end = later.findIndex(({ cidr }) => parseRange(cidr).last > last);
  return {
    ranges: outermost(end < 0 ? later : later.slice(0, end)),
    hosts: addressesIn(sql, pentestId, new AddressSet([parseRange(of)]), later),
  };
}

/** One page of what lies directly under a node of the range map: its ranges, then its hosts. */
export async function rangeBranch(
  sql: Sql,
  pentestId: number,
  { of, page, page_size }: BranchQuery,
): Promise<Page<IpRange | MapAddress>> {
  if (of === 'names') {
    const names = pageFromList(await unplacedNames(sql, pentestId), { page, page_size });
    return {
      ...names,
      items: await withDetails(sql, pentestId, await domainsNamed(sql, pentestId, names.items)),
    };
  }
  const { ranges, hosts } = await childrenOf(sql, pentestId, of);
  const offset = (page - 1) * page_size;
  const shown = await toRanges(sql, ranges.slice(offset, offset + page_size));
  if (!hosts) return { items: shown, total: ranges.length, page, page_size };
  const [rows, [{ total }]] = await Promise.all([
    sql<HostRow[]>`
      select ${hostColumns(sql)} from (${hosts}) hosts order by address, value
      limit ${page_size - shown.length} offset ${Math.max(0, offset - ranges.length)}`,
    sql<[{ total: number }]>`select count(*) as total from (${hosts}) hosts`,
  ]);
  const items = [...shown, ...(await withDetails(sql, pentestId, rows))];
  return { items, total: ranges.length + total, page, page_size };
}

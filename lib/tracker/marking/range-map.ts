import { batchesOf } from '../../core/grouping.ts';
import { createYielder } from '../../core/time-slices.ts';
import { plannerFence, readByIndexes, usingAddressIndex } from '../../db/planner.ts';
import type { Sql } from '../../platform/db.ts';
import { flagKeptOut } from '../scope/kept-out.ts';
import { decideScope } from '../scope/load.ts';
import { compareIntervals } from '../values/address-set.ts';
import { addressNumber, type Interval, parseRange } from '../values/addresses.ts';
import { tryAssetValue } from '../values/asset-value.ts';
import { linksOf, MAX_MAP_NAMES, type NameLink } from './name-links.ts';
import { type RangeRow, rangeColumns, toRanges } from './range-rows.ts';
import type { IpRange, MapAddress, MapHost, MapName, MapPort, MapRange, RangeMap } from './schemas.ts';

const MAX_MAP_ASSETS = 50_000;
const MAX_MAP_RANGES = 10_000;
/** Ranges nested deeper than this are listed side by side, so that any JSON reader can take the reply. */
const MAX_NESTING = 32;

interface Placed extends Interval {
  node: MapRange;
}

function nestRanges(sorted: Placed[]): MapRange[] {
  const roots: MapRange[] = [];
  const open: Placed[] = [];
  for (const range of sorted) {
    open.length = open.findLastIndex(({ last }) => last >= range.last) + 1;
    (open.at(-1)?.node.ranges ?? roots).push(range.node);
    if (open.length < MAX_NESTING - 1) open.push(range);
  }
  return roots;
}

/** Puts each address under its innermost range, the one that starts last, and returns the rest. */
async function placeAddresses(sorted: Placed[], addresses: MapAddress[]): Promise<MapAddress[]> {
  const pause = createYielder();
  const outside: MapAddress[] = [];
  const open: Placed[] = [];
  let next = 0;
  for (const address of addresses) {
    const number = addressNumber(address.value);
    for (let range = sorted[next]; range && range.first <= number; range = sorted[++next]) open.push(range);
    open.length = open.findLastIndex(({ last }) => last >= number) + 1;
    (open.at(-1)?.node.addresses ?? outside).push(address);
    await pause();
  }
  return outside;
}

/** The addresses must be in order. */
async function rangeTree(
  ranges: IpRange[],
  addresses: MapAddress[],
): Promise<Pick<RangeMap, 'ranges' | 'outside'>> {
  const sorted = ranges
    .map((range): Placed => ({ ...parseRange(range.cidr), node: { ...range, ranges: [], addresses: [] } }))
    .sort(compareIntervals);
  return { ranges: nestRanges(sorted), outside: await placeAddresses(sorted, addresses) };
}

const MAX_MAP_PORTS = 250_000;
/** Names or hosts of one statement. */
const BATCH = 2000;

/** Lists the names under their addresses, and returns the domain assets that are under none. */
export async function attachNames(
  sql: Sql,
  pentestId: number,
  links: NameLink[],
  addresses: Map<string, MapAddress>,
  domains: Map<string, MapHost>,
): Promise<MapHost[]> {
  const listed = new Set<string>();
  const unplaced = new Map(domains);
  const pause = createYielder();
  for (const some of batchesOf(links, BATCH)) {
    const usable = some.flatMap((link) => {
      const holder = addresses.get(link.address);
      const name = holder && tryAssetValue(link.name, 'domain');
      return name ? { holder, name } : [];
    });
    const names = usable.map(({ name }) => name);
    const decisions = await decideScope(sql, pentestId, names);
    for (const [index, { holder, name }] of usable.entries()) {
      const { value } = name;
      if (listed.has(`${holder.id} ${value}`)) continue;
      listed.add(`${holder.id} ${value}`);
      const { id = null, scope = 'undecided' } = domains.get(value) ?? {};
      holder.names.push({ id, value, scope, effective_scope: decisions[index] as MapName['scope'] });
      unplaced.delete(value);
    }
    await pause();
  }
  return [...unplaced.values()];
}

/** Gives the hosts their open ports, and says whether the limit left any out. */
async function attachPorts(sql: Sql, pentestId: number, hosts: MapHost[]): Promise<boolean> {
  let room = MAX_MAP_PORTS;
  for (const some of batchesOf(hosts, BATCH)) {
    const ports = await readByIndexes(
      sql,
      sql<(MapPort & { turn: number })[]>`
        select turn, p.* from unnest(${some.map(({ value }) => value)}::text[]) with ordinality as wanted (name, turn), lateral (
          select id, port, protocol, state, service from tracker_ports
          where pentest_id = ${pentestId} and host = name and state = 'open' order by port, protocol ${plannerFence(sql)}) p
        order by turn limit ${room + 1}`,
    );
    for (const { turn, id, port, protocol, state, service } of ports.slice(0, room))
      some[turn - 1]?.ports.push({ id, port, protocol, state, service });
    room -= ports.length;
    if (room < 0) return true;
  }
  return false;
}

/** The engagement as one tree: ranges, the addresses in them, and their names and open ports. */
export async function rangeMap(sql: Sql, pentestId: number): Promise<RangeMap> {
  const [ranges, assets] = await Promise.all([
    sql<RangeRow[]>`
      select ${rangeColumns(sql)} from tracker_ip_ranges where pentest_id = ${pentestId}
      order by first_address, last_address desc limit ${MAX_MAP_RANGES + 1}`,
    sql<(Omit<MapHost, 'ports'> & { kind: string })[]>`
      select id, kind, value, reachability, scope, effective_scope from tracker_assets
      where pentest_id = ${pentestId} and ${usingAddressIndex(sql)} and kind in ('ip', 'domain')
      order by address, value limit ${MAX_MAP_ASSETS + 1}`,
  ]);
  const links = await linksOf(
    sql,
    pentestId,
    assets.flatMap(({ kind, value }) => (kind === 'ip' ? value : [])),
  );
  // Each query asks for one row more than its limit. `splice` removes that row, and shows that it came.
  const truncated = [
    ranges.splice(MAX_MAP_RANGES),
    assets.splice(MAX_MAP_ASSETS),
    links.splice(MAX_MAP_NAMES),
  ].some((surplus) => surplus.length > 0);

  const addresses = new Map<string, MapAddress>();
  const domains = new Map<string, MapHost>();
  // Fields are named, as rest and spread cost several times as much for so many rows.
  for (const { id, kind, value, reachability, scope, effective_scope } of assets) {
    const host: MapHost = { id, value, reachability, scope, effective_scope, ports: [] };
    if (kind === 'ip') addresses.set(value, Object.assign(host, { names: [] }));
    else domains.set(value, host);
  }
  const lacksPorts = await attachPorts(sql, pentestId, [...addresses.values(), ...domains.values()]);
  const names = await attachNames(sql, pentestId, links, addresses, domains);
  const flagged = await flagKeptOut(sql, pentestId, [...addresses.values()]);
  return {
    ...(await rangeTree(await toRanges(sql, ranges), flagged)),
    names,
    truncated: truncated || lacksPorts,
  };
}

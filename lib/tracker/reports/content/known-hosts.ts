import { plannerFence } from '../../../db/planner.ts';
import type { Sql } from '../../../platform/db.ts';
import { allPairs } from '../../hosts/paired-hosts.ts';
import type { Scope } from '../../scope/decision.ts';
import { loadScope } from '../../scope/load.ts';
import { addressNumber } from '../../values/addresses.ts';
import { type AssetValue, canonicalHostValue, tryAssetValue } from '../../values/asset-value.ts';

/** A name, an address or an alias, whether or not it is an asset. */
export interface KnownHost {
  value: string;
  /** The address as a number, for sorting. Null for a name. */
  number: bigint | null;
  scope: Scope;
  up: boolean;
  /** The id of each open port, by a label such as `443/tcp`. */
  ports: Map<string, number>;
  /** For a name, the addresses that it is paired with or aliased to, in order. */
  addresses: KnownHost[];
  aliasOf?: KnownHost;
}

/** Addresses by number, then names. */
export function inHostOrder(one: KnownHost, other: KnownHost): number {
  if (one.number === other.number) return one.value < other.value ? -1 : 1;
  return other.number === null || (one.number !== null && one.number < other.number) ? -1 : 1;
}

/** The hosts of an engagement that answered, are paired or have aliases, in order. */
export async function readKnownHosts(sql: Sql, pentestId: number): Promise<KnownHost[]> {
  const own = sql`pentest_id = ${pentestId}`;
  const isHost = sql`kind in ('ip', 'domain')`;
  const [{ decide }, up, open, pairs, aliases] = await Promise.all([
    loadScope(sql, pentestId),
    sql<
      { value: string }[]
    >`select value from tracker_assets where ${own} and ${isHost} and reachability = 'up'`,
    sql<{ host: string; ports: Record<string, number> }[]>`
      select host, json_object_agg(port || '/' || protocol, id) as ports
      from tracker_ports where ${own} and state = 'open' group by host`,
    sql<
      { name: string; address: string }[]
    >`select distinct name, address from ${allPairs(sql, pentestId)} pair`,
    sql<{ alias: string; asset: string }[]>`
      select l.value as alias, a.value as asset
      from tracker_aliases l, lateral (select kind, value from tracker_assets where id = l.asset_id ${plannerFence(sql)}) a
      where ${own} and ${isHost}`,
  ]);

  const hosts = new Map<string, KnownHost>();
  function hostOf(parsed: AssetValue): KnownHost {
    const { kind, value } = parsed;
    const known = hosts.get(value);
    if (known) return known;
    const number = kind === 'ip' ? addressNumber(value) : null;
    const host: KnownHost = {
      value,
      number,
      scope: decide(parsed),
      up: false,
      ports: new Map(),
      addresses: [],
    };
    hosts.set(value, host);
    return host;
  }
  // A DNS record is free text, and an alias may be a URL.
  function typedHost(text: string): KnownHost | undefined {
    if (hosts.has(text)) return hosts.get(text);
    const parsed = tryAssetValue(text);
    return parsed && hostOf(parsed);
  }

  for (const { value } of up) hostOf(canonicalHostValue(value)).up = true;
  for (const { host, ports } of open) hostOf(canonicalHostValue(host)).ports = new Map(Object.entries(ports));
  for (const pair of pairs) {
    const address = typedHost(pair.address);
    if (address) typedHost(pair.name)?.addresses.push(address);
  }
  for (const { alias, asset } of aliases) {
    const host = typedHost(alias);
    if (!host) continue;
    const owner = hostOf(canonicalHostValue(asset));
    host.aliasOf = owner;
    if (host.number === null && owner.number !== null) host.addresses.push(owner);
    if (host.number !== null && owner.number === null) owner.addresses.push(host);
    // An alias of an excluded host is excluded too, as it is for scans.
    if (owner.scope === 'out_of_scope') host.scope = 'out_of_scope';
  }
  for (const { addresses } of hosts.values()) addresses.sort(inHostOrder);
  return [...hosts.values()].sort(inHostOrder);
}

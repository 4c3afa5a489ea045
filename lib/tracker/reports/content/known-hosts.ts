import { createYielder } from '../../../core/time-slices.ts';
import { inPages } from '../../../db/pages.ts';
import { plannerFence } from '../../../db/planner.ts';
import { allPairs } from '../../hosts/paired-hosts.ts';
import type { Scope } from '../../scope/decision.ts';
import { loadScope } from '../../scope/load.ts';
import { addressNumber } from '../../values/addresses.ts';
import { type AssetValue, canonicalHostValue, tryAssetValue } from '../../values/asset-value.ts';
import type { Reader } from './place-pages.ts';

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
export async function readKnownHosts({ sql, request }: Reader, pentestId: number): Promise<KnownHost[]> {
  const own = sql`pentest_id = ${pentestId}`;
  const isHost = sql`kind in ('ip', 'domain')`;
  const { decide } = await loadScope(sql, pentestId);
  const up = inPages<{ value: string }>(
    sql,
    (last) => sql`
      select value from tracker_assets
      where ${own} and value > ${last?.value ?? ''} and ${isHost} and reachability = 'up' order by value`,
  );
  const open = inPages<{ id: number; host: string; port: number; protocol: string }>(
    sql,
    (last) => sql`
      select id, host, port, protocol from tracker_ports
      where ${own} and (host, port, protocol) > (${last?.host ?? ''}, ${last?.port ?? 0}, ${last?.protocol ?? ''})
        and state = 'open' order by host, port, protocol`,
  );
  const pairs = await sql<
    { name: string; address: string }[]
  >`select distinct name, address from ${allPairs(sql, pentestId)} pair`;
  const aliases = await sql<{ alias: string; asset: string }[]>`
    select l.value as alias, a.value as asset
    from tracker_aliases l, lateral (select kind, value from tracker_assets where id = l.asset_id ${plannerFence(sql)}) a
    where ${own} and ${isHost}`;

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

  const storedHost = (value: string): KnownHost => hosts.get(value) ?? hostOf(canonicalHostValue(value));
  const pause = createYielder(request.signal);
  for await (const page of up)
    for (const { value } of page) {
      storedHost(value).up = true;
      await pause();
    }
  for await (const page of open)
    for (const { id, host, port, protocol } of page) {
      storedHost(host).ports.set(`${port}/${protocol}`, id);
      await pause();
    }
  for (const pair of pairs) {
    await pause();
    const address = typedHost(pair.address);
    if (address) typedHost(pair.name)?.addresses.push(address);
  }
  for (const { alias, asset } of aliases) {
    await pause();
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

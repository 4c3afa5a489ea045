import ipaddr from 'ipaddr.js';
import { getDomain } from 'tldts';
import type { Sql } from '../../../platform/db.ts';
import { allPairs } from '../../hosts/paired-hosts.ts';
import type { Scope } from '../../scope/decision.ts';
import { loadKeptOut } from '../../scope/kept-out.ts';
import { loadScope } from '../../scope/load.ts';
import { type AssetValue, hostOf, tryAssetValue } from '../../values/asset-value.ts';
import type { NamedHost } from '../text/host-names.ts';

/** What an engagement knows of the hosts that its report names. */
export interface OwnHosts {
  isDeclared: boolean;
  /** As the scope function decides, but a host that only stands for one in scope counts as in scope. */
  scopeOf(named: NamedHost): Scope;
  /** Its assets and their aliases, whatever their scope. */
  known: Set<string>;
  /** The registered domains of the names in scope. */
  domains: Set<string>;
}

export function domainOf(name: string): string | null {
  return getDomain(name.replace(/^\*\./, ''), { allowPrivateDomains: true });
}

/** Many clients use the same private addresses, and a `local` one is nobody's. */
export function reachOf({ address }: Pick<AssetValue, 'address'>): 'local' | 'private' | 'public' {
  if (address === null) return 'public';
  const range = ipaddr.parse(address).range();
  if (['loopback', 'unspecified', 'linkLocal', 'multicast', 'broadcast'].includes(range)) return 'local';
  if (address.startsWith('255.')) return 'local';
  return ['private', 'uniqueLocal', 'carrierGradeNat'].includes(range) ? 'private' : 'public';
}

export async function loadOwnHosts(sql: Sql, pentestId: number): Promise<OwnHosts> {
  const { decide, isDeclared } = await loadScope(sql, pentestId);
  const keptOut = await loadKeptOut(sql, pentestId);
  const rows = await sql<{ host: string; included: boolean }[]>`
    select coalesce(host, lower(value)) as host, effective_scope = 'in_scope' as included
    from tracker_assets where pentest_id = ${pentestId}`;
  const aliases = await sql<{ value: string; included: boolean }[]>`
    select value, (select effective_scope = 'in_scope' from tracker_assets where id = asset_id) as included
    from tracker_aliases where pentest_id = ${pentestId}`;
  const pairs = await sql<{ name: string; address: string }[]>`
    select distinct name, address from ${allPairs(sql, pentestId)} pair`;

  const hosts = [
    ...rows,
    ...aliases.map(({ value, included }) => ({ host: hostOf(value) ?? value, included })),
  ];
  const included = new Set(hosts.flatMap(({ host, included }) => (included ? host : [])));
  const isIncluded = (host: string): boolean => {
    const value = tryAssetValue(host);
    return included.has(host) || (value !== undefined && decide(value) === 'in_scope');
  };
  // Scanners report a name for an address in scope, and an address for a name.
  const paired = new Set(
    pairs.flatMap(({ name, address }) => (isIncluded(name) || isIncluded(address) ? [name, address] : [])),
  );
  return {
    isDeclared,
    known: new Set(hosts.map(({ host }) => host)),
    domains: new Set([...included].flatMap((host) => domainOf(host) ?? [])),
    scopeOf({ host, url }) {
      const value = (url && tryAssetValue(url)) || host;
      const scope = keptOut.why(value) ? 'out_of_scope' : decide(value);
      return scope === 'undecided' && (included.has(host.value) || paired.has(host.value))
        ? 'in_scope'
        : scope;
    },
  };
}

import ipaddr from 'ipaddr.js';
import { getDomain } from 'tldts';
import { createYielder } from '../../../core/time-slices.ts';
import { inPages } from '../../../db/pages.ts';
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
  const assets = inPages<{ value: string; host: string; included: boolean }>(
    sql,
    (last) => sql`
      select value, coalesce(host, lower(value)) as host, effective_scope = 'in_scope' as included
      from tracker_assets where pentest_id = ${pentestId} and value > ${last?.value ?? ''} order by value`,
  );
  const aliases = await sql<{ value: string; included: boolean }[]>`
    select value, (select effective_scope = 'in_scope' from tracker_assets where id = asset_id) as included
    from tracker_aliases where pentest_id = ${pentestId}`;
  const pairs = await sql<{ name: string; address: string }[]>`
    select distinct name, address from ${allPairs(sql, pentestId)} pair`;

  const pause = createYielder();
  const [known, included, domains, paired] = [
    new Set<string>(),
    new Set<string>(),
    new Set<string>(),
    new Set<string>(),
  ];
  function add(host: string, isInScope: boolean): Promise<void> | undefined {
    known.add(host);
    if (isInScope) included.add(host);
    const domain = isInScope && domainOf(host);
    if (domain) domains.add(domain);
    return pause();
  }
  for await (const page of assets) for (const asset of page) await add(asset.host, asset.included);
  for (const alias of aliases) await add(hostOf(alias.value) ?? alias.value, alias.included);
  const isIncluded = (host: string): boolean => {
    const value = tryAssetValue(host);
    return included.has(host) || (value !== undefined && decide(value) === 'in_scope');
  };
  // Scanners report a name for an address in scope, and an address for a name.
  for (const { name, address } of pairs) {
    if (isIncluded(name) || isIncluded(address)) paired.add(name).add(address);
    await pause();
  }
  return {
    isDeclared,
    known,
    domains,
    scopeOf({ host, url }) {
      const value = (url && tryAssetValue(url)) || host;
      const scope = keptOut.why(value) ? 'out_of_scope' : decide(value);
      return scope === 'undecided' && (included.has(host.value) || paired.has(host.value))
        ? 'in_scope'
        : scope;
    },
  };
}

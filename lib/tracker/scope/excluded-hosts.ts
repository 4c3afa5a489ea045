import { plannerFence } from '../../db/planner.ts';
import type { Sql } from '../../platform/db.ts';
import { type AssetKind, type AssetValue, tryAssetValue } from '../values/asset-value.ts';
import { valuesCovering } from './decision.ts';
import { namesBelow } from './name-addresses.ts';
import { isWholeSite } from './sites.ts';

/** An excluded asset, or an alias of one. */
export interface Exclusion extends AssetValue {
  /** Its `scope_turn`: its position in the order of the engagement's markings. */
  turn: number;
  /** For an alias, its asset's value. */
  aliasOf?: string;
}

/** The exclusions that also affect other values than their own. */
export interface ExcludedHosts {
  aliases: Exclusion[];
  /** Each known name that is excluded, with the latest exclusion that covers it. */
  names: Map<string, Exclusion>;
  wholeSites: Exclusion[];
  /** Those whose addresses matter: the names, and the hosts of the sites. */
  hosts: string[];
}

export function asName(value: string): AssetValue {
  return { kind: 'domain', value, host: value, address: null };
}

function hostSpelled(app: string): AssetValue | undefined {
  const host = tryAssetValue(app);
  return host?.value === app ? host : undefined;
}

async function loadAliases(sql: Sql, pentestId: number): Promise<Exclusion[]> {
  const rows = await sql<{ kind: AssetKind; value: string; aliasOf: string; turn: number }[]>`
    select a.kind, l.value, a.value as "aliasOf", coalesce(a.scope_turn, 0) as turn
    from tracker_aliases l, lateral (select * from tracker_assets where id = l.asset_id ${plannerFence(sql)}) a
    where l.pentest_id = ${pentestId} and a.effective_scope = 'out_of_scope'`;
  return rows.flatMap(({ kind, value, ...rest }) => {
    const parsed = tryAssetValue(value) ?? tryAssetValue(value, kind);
    return parsed ? { ...parsed, ...rest } : [];
  });
}

export async function loadExcludedHosts(sql: Sql, pentestId: number): Promise<ExcludedHosts> {
  const [assets, aliases] = await Promise.all([
    sql<Exclusion[]>`
      select kind, value, host, case when address is not null then host end as address, coalesce(scope_turn, 0) as turn
      from tracker_assets where pentest_id = ${pentestId} and scope = 'out_of_scope' and kind <> 'ip'`,
    loadAliases(sql, pentestId),
  ]);
  // An excluded app whose name is also a valid host name excludes that host too.
  const all = [
    ...assets.map((asset) => (asset.kind === 'mobile' ? { ...asset, ...hostSpelled(asset.value) } : asset)),
    ...aliases,
  ];
  const byName = new Map(
    all.filter(({ value, host, address }) => value === host && !address).map((each) => [each.value, each]),
  );
  const wildcards = [...byName.keys()].filter((name) => name.startsWith('*'));
  const names = new Map<string, Exclusion>();
  for (const name of [...byName.keys(), ...(await namesBelow(sql, pentestId, wildcards))]) {
    const coverings = valuesCovering(asName(name)).flatMap((value) => byName.get(value) ?? []);
    const [latest] = coverings.sort((a, b) => b.turn - a.turn);
    if (latest && !/[*/]/.test(name)) names.set(name, latest);
  }
  const wholeSites = all.filter((each) => each.value !== each.host && isWholeSite(each));
  const hosts = new Set([...names.keys(), ...wholeSites.map(({ host }) => host as string)]);
  return { aliases, names, wholeSites, hosts: [...hosts] };
}

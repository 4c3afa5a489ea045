import { plannerFence } from '../../../db/planner.ts';
import { addSightings } from '../../provenance/sightings.ts';
import type { Scope } from '../../scope/decision.ts';
import { loadKeptOut } from '../../scope/kept-out.ts';
import { decideScope } from '../../scope/load.ts';
import { type AssetKind, canonicalHostValue } from '../../values/asset-value.ts';
import type { ScannerReport } from '../scanner-report.ts';
import type { ImportState } from './session.ts';

export interface StoredAsset {
  id: number;
  kind: AssetKind;
}

/** The assets that have these canonical hosts as their value or alias. */
export async function lookUpAssets(
  { sql, pentestId }: ImportState,
  hosts: string[],
): Promise<Map<string, StoredAsset>> {
  const rows = await sql<(StoredAsset & { host: string })[]>`
    select wanted.host, a.* from unnest(${hosts}::text[]) as wanted (host), lateral (
      select id, kind from tracker_assets where pentest_id = ${pentestId} and value = wanted.host
      union all
      select asset_id, (select kind from tracker_assets where id = asset_id) from tracker_aliases
      where pentest_id = ${pentestId} and value = wanted.host ${plannerFence(sql)}) a`;
  return new Map(rows.map((row) => [row.host, row]));
}

/** Decides the scope of hosts, given with their lines, and warns once of each that is excluded. */
export async function checkScope(
  session: ImportState,
  lines: Map<string, number>,
): Promise<Map<string, Scope>> {
  const { sql, pentestId, warnings, excluded } = session;
  const decisions = await decideScope(sql, pentestId, [...lines.keys()].map(canonicalHostValue));
  return new Map(
    [...lines].map(([host, line], index) => {
      if (decisions[index] === 'out_of_scope' && !excluded.has(host)) {
        excluded.add(host);
        warnings.add(line, `${host} is out of scope`);
      }
      return [host, decisions[index] as Scope];
    }),
  );
}

/** Call last: the report itself may be what ties an address to an excluded name. */
export async function warnOfKeptOut(
  session: ImportState,
  { hosts, mentioned = [], subdomains = [] }: ScannerReport,
): Promise<void> {
  const { warnings, excluded } = session;
  const { reasons } = await loadKeptOut(session.sql, session.pentestId);
  for (const { address = '', line } of reasons.size > 0
    ? [...hosts, ...mentioned.map(({ host, line }) => ({ address: host, line })), ...subdomains]
    : []) {
    if (!reasons.has(address) || excluded.has(address)) continue;
    excluded.add(address);
    warnings.add(line, `${address} ${reasons.get(address)}`);
  }
}

/**
 * Gives the asset of each host, and creates those that are missing. A new asset is unmarked, so it
 * changes no other asset's scope.
 */
export async function ensureAssets(
  session: ImportState,
  scopes: Map<string, Scope>,
  reachability: 'up' | 'unknown',
): Promise<Map<string, StoredAsset>> {
  const { sql, pentestId, importId } = session;
  const assets = await lookUpAssets(session, [...scopes.keys()]);
  const ids = [...assets.values()].map(({ id }) => id);
  const facts = reachability === 'up' ? { reachability } : {};
  await addSightings(
    sql,
    'asset',
    importId,
    ids.map((id) => ({ id, facts })),
  );
  if (reachability === 'up' && assets.size > 0) {
    const { count } = await sql`
      update tracker_assets set reachability = 'up' where id = any(${ids}::bigint[]) and reachability <> 'up'`;
    session.updated.assets += count;
  }

  const missing = [...scopes].filter(([host]) => !assets.has(host));
  if (missing.length === 0) return assets;
  const rows = missing.map(([host, decision]) => ({ ...canonicalHostValue(host), decision }));
  const created = await sql<(StoredAsset & { host: string })[]>`
    insert into tracker_assets (pentest_id, import_id, kind, value, host, address, reachability, effective_scope)
    select ${pentestId}, ${importId}, kind, value, value, address, ${reachability}, decision
    from json_to_recordset(${JSON.stringify(rows)}::text::json) as n (kind text, value text, address inet, decision text)
    returning id, kind, host`;
  for (const asset of created) assets.set(asset.host, asset);
  session.created.assets += created.length;
  return assets;
}

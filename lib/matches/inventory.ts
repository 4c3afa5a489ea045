import { createYielder } from '../core/time-slices.ts';
import type { Sql } from '../platform/db.ts';
import { tryAssetValue } from '../tracker/values/asset-value.ts';
import type { MatchedValue, MatchSource } from './schemas.ts';

/** How many sources and matches a value lists. The rest are only counted. */
export const MAX_LISTED = 20;

/** An engagement's addresses, names and URLs, by canonical value. */
export type Inventory = Map<string, MatchedValue>;

type SourceRow = MatchSource & { kind: string | null; host: string | null; is_address: boolean };

async function sourcesOf(sql: Sql, pentestId: number): Promise<SourceRow[]> {
  // An app's identifier looks like a host name, but is not one.
  const [rows] = await sql.batch([
    sql<SourceRow[]>`
    select type, id, asset_id, value, kind, host, is_address from (
      select 1 as rank, 'asset' as type, id, id as asset_id, value, kind, host, address is not null as is_address
      from tracker_assets where pentest_id = ${pentestId} and kind <> 'mobile'
      union all
      select 2, 'alias', id, asset_id, value, null, null, false from tracker_aliases alias
      where pentest_id = ${pentestId} and (select kind from tracker_assets where id = alias.asset_id) <> 'mobile'
      union all
      select 3, 'observation', id, asset_id, value collate "C", kind, null, false from tracker_observations
      where pentest_id = ${pentestId} and kind in ('subdomain', 'ip', 'url', 'api', 'dns_record')
    ) sources order by rank, id`,
  ]);
  return rows;
}

/** A row's host and, if the row is a URL, that URL too. */
function valuesOf(row: SourceRow): [value: string, kind: MatchedValue['kind']][] {
  const isHost = row.kind !== 'url' && row.kind !== 'api';
  const parsed = row.host
    ? { value: row.value, host: row.host, address: row.is_address }
    : ((isHost ? tryAssetValue(row.value) : undefined) ??
      (row.kind === 'dns_record' ? undefined : tryAssetValue(row.value, 'api')));
  if (!parsed?.host || parsed.host.startsWith('*')) return [];
  const host: [string, 'ip' | 'domain'] = [parsed.host, parsed.address ? 'ip' : 'domain'];
  if (parsed.value === parsed.host) return [host];
  // An API may be recorded without its scheme.
  const url = /^\w+:\/\//.test(parsed.value) ? parsed.value : tryAssetValue(`https://${parsed.value}`)?.value;
  return url ? [host, [url, 'url']] : [host];
}

export async function loadInventory(sql: Sql, pentestId: number): Promise<Inventory> {
  const inventory: Inventory = new Map();
  const yieldIfDue = createYielder();
  for (const row of await sourcesOf(sql, pentestId)) {
    for (const [value, kind] of valuesOf(row)) {
      const entry = inventory.get(value) ?? {
        value,
        kind,
        sources: [],
        source_count: 0,
        matches: [],
        match_count: 0,
      };
      inventory.set(value, entry);
      if (entry.source_count++ < MAX_LISTED)
        entry.sources.push({ type: row.type, id: row.id, asset_id: row.asset_id, value: row.value });
    }
    await yieldIfDue();
  }
  return inventory;
}

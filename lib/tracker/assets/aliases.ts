import { Refusal } from '../../core/refusal.ts';
import type { Sql } from '../../platform/db.ts';
import { containsAnySpelling } from '../hosts/text-search.ts';
import type { Caller } from '../operations/caller.ts';
import { orderBy, type Page, selectPage } from '../operations/lists.ts';
import { preserveExcludedAddresses } from '../scope/kept-out.ts';
import { requireMayChangeScope } from '../scope/widening.ts';
import { type AssetKind, parseAssetValue, tryAssetValue } from '../values/asset-value.ts';
import type { Alias, AliasQuery } from './schemas.ts';
import { getAsset, requireUnused } from './service.ts';

const MAX_ALIASES_PER_ASSET = 1000;

export function listAliases(sql: Sql, assetId: number, query: AliasQuery): Promise<Page<Alias>> {
  return selectPage(sql, query, {
    columns: sql`id, asset_id, value`,
    from: sql`tracker_aliases`,
    where: [sql`asset_id = ${assetId}`, query.q && containsAnySpelling(sql, query.q, [sql`value`])],
    order: orderBy(sql, query.sort, { value: [sql`value`], id: [sql`id`] }),
  });
}

/** An alias may be of another kind than its asset: a name for an address, say. */
function canonicalAlias(text: string, kind: AssetKind): string {
  return (tryAssetValue(text, kind) ?? parseAssetValue(text)).value;
}

export async function addAlias(sql: Sql, assetId: number, text: string): Promise<Alias> {
  const { pentest_id, kind } = await getAsset(sql, assetId);
  const value = canonicalAlias(text, kind);
  await requireUnused(sql, pentest_id, value);
  const [alias] = await sql<Alias[]>`
    insert into tracker_aliases (pentest_id, asset_id, value) select ${pentest_id}, ${assetId}, ${value}
    where (select count(*) from tracker_aliases where asset_id = ${assetId}) < ${MAX_ALIASES_PER_ASSET}
    returning id, asset_id, value`;
  if (!alias) throw new Refusal('conflict', `An asset can have at most ${MAX_ALIASES_PER_ASSET} aliases`);
  return alias;
}

export async function removeAlias(sql: Sql, caller: Caller, assetId: number, id: number): Promise<void> {
  const { pentest_id, effective_scope, value: name } = await getAsset(sql, assetId);
  if (effective_scope === 'out_of_scope') requireMayChangeScope(caller, 'out_of_scope', 'undecided');
  await preserveExcludedAddresses(sql, pentest_id);
  // Detaching an alias says that it is not this asset's address, so the stored pair goes too.
  await sql`
    with detached as (delete from tracker_aliases where id = ${id} returning value)
    delete from tracker_name_addresses
    where pentest_id = ${pentest_id} and address = (table detached) and ${effective_scope === 'out_of_scope'}
      and name in (select ${name}::text union select value from tracker_aliases where asset_id = ${assetId})`;
}

import { plannerFence, usingAddressIndex } from '../../db/planner.ts';
import type { Fragment, Sql } from '../../platform/db.ts';
import { AddressSet } from '../values/address-set.ts';
import { addressText, type Interval } from '../values/addresses.ts';
import type { AssetValue } from '../values/asset-value.ts';
import { scopes } from '../vocabularies.ts';
import type { Scope } from './decision.ts';
import { decideScope } from './load.ts';
import { patternsBelow } from './name-addresses.ts';

const ASSETS_AT_ONCE = 10_000;

export interface ScopedAsset extends AssetValue {
  id: number;
  scope: Scope;
  effective_scope: Scope;
}

function assetsOf(sql: Sql, pentestId: number): Fragment {
  return sql`
    select id, kind, value, host, case when address is not null then host end as address, scope, effective_scope
    from tracker_assets where pentest_id = ${pentestId}`;
}

async function storeDecisions(sql: Sql, pentestId: number, assets: ScopedAsset[]): Promise<void> {
  const decisions = await decideScope(sql, pentestId, assets, assets);
  for (const decision of scopes) {
    const ids = assets
      .filter((asset, index) => decisions[index] === decision && asset.effective_scope !== decision)
      .map((asset) => asset.id);
    if (ids.length === 0) continue;
    await sql`update tracker_assets set effective_scope = ${decision} where id = any(${ids}::bigint[])`;
  }
}

/**
 * Brings the stored `effective_scope` up to date for the assets with these values and all that they cover.
 * Call it after creating, marking, renaming (with both values) or deleting assets.
 * `exclusions` are those of them that have just been excluded, or no longer are.
 */
export async function refreshScope(
  sql: Sql,
  pentestId: number,
  values: readonly AssetValue[],
  exclusions: readonly AssetValue[] = [],
): Promise<void> {
  if (values.length === 0) return;
  const texts = [
    ...new Set([...values.map(({ value }) => value), ...exclusions.flatMap(({ host }) => host ?? [])]),
  ];
  const patterns = patternsBelow(texts.filter((text) => text.startsWith('*.')));
  const belowWildcards = sql`
    union ${assetsOf(sql, pentestId)} and address is null
      and host like any(${patterns}::text[])`;
  const assets = await sql<ScopedAsset[]>`
    select a.* from unnest(${texts}::text[]) as wanted (text), lateral (
      ${assetsOf(sql, pentestId)} and value = wanted.text
      union all ${assetsOf(sql, pentestId)} and host = wanted.text and host <> value ${plannerFence(sql)}) a
    ${patterns.length > 0 ? belowWildcards : sql``}`;
  await storeDecisions(sql, pentestId, assets);
}

/** The same as `refreshScope`, for every asset of the engagement. */
export async function refreshEveryScope(sql: Sql, pentestId: number): Promise<void> {
  for (let after: string | undefined = ''; after !== undefined; ) {
    const assets: ScopedAsset[] = await sql<ScopedAsset[]>`
      ${assetsOf(sql, pentestId)} and value > ${after} order by value limit ${ASSETS_AT_ONCE}`;
    if (assets.length > 0) await storeDecisions(sql, pentestId, assets);
    after = assets.at(-1)?.value;
  }
}

/** The addresses inside these ranges, and the URLs and APIs at them. */
export function assetsInRanges(
  sql: Sql,
  pentestId: number,
  ranges: readonly Interval[],
): Promise<ScopedAsset[]> {
  const { intervals } = new AddressSet(ranges);
  const firsts = intervals.map(({ first }) => addressText(first));
  const lasts = intervals.map(({ last }) => addressText(last));
  return sql<ScopedAsset[]>`
    select a.* from unnest(${firsts}::text[], ${lasts}::text[]) as span (first, last), lateral (
      ${assetsOf(sql, pentestId)} and ${usingAddressIndex(sql)}
        and address between span.first::inet and span.last::inet ${plannerFence(sql)}) a`;
}

/** The same as `refreshScope`, after a change to the marking or extent of ranges. */
export async function refreshRanges(sql: Sql, pentestId: number, ranges: readonly Interval[]): Promise<void> {
  if (ranges.length > 0) await storeDecisions(sql, pentestId, await assetsInRanges(sql, pentestId, ranges));
}

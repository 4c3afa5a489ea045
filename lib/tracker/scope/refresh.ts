import { collectBatches, inBatches, selectColumn } from '../../db/batches.ts';
import { plannerFence, usingAddressIndex } from '../../db/planner.ts';
import type { Fragment, Sql } from '../../platform/db.ts';
import { AddressSet } from '../values/address-set.ts';
import { addressText, type Interval } from '../values/addresses.ts';
import type { AssetValue } from '../values/asset-value.ts';
import { scopes } from '../vocabularies.ts';
import type { Scope } from './decision.ts';
import { decideScope } from './load.ts';
import { patternsBelow } from './name-addresses.ts';

export interface ScopedAsset extends AssetValue {
  id: number;
  scope: Scope;
  effective_scope: Scope;
}

function idsIn(sql: Sql, pentestId: number): Fragment {
  return sql`select id from tracker_assets where pentest_id = ${pentestId}`;
}

function readAssets(sql: Sql, ids: number[]): Promise<ScopedAsset[]> {
  return sql<ScopedAsset[]>`
    select a.* from unnest(${ids}::bigint[]) as wanted (id), lateral (
      select id, kind, value, host, case when address is not null then host end as address, scope, effective_scope
      from tracker_assets where id = wanted.id ${plannerFence(sql)}) a`;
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

async function refreshAssets(sql: Sql, pentestId: number, ids: number[]): Promise<void> {
  for (const batch of inBatches(ids)) await storeDecisions(sql, pentestId, await readAssets(sql, batch));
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
  const named = await collectBatches(texts, (batch) =>
    selectColumn(
      sql,
      sql`
    select a.id from unnest(${batch}::text[]) as wanted (text), lateral (
      ${idsIn(sql, pentestId)} and value = wanted.text
      union all ${idsIn(sql, pentestId)} and host = wanted.text and host <> value ${plannerFence(sql)}) a`,
    ),
  );
  const belowWildcards = sql`${idsIn(sql, pentestId)} and address is null and host like any(${patterns}::text[])`;
  const below = patterns.length > 0 ? await selectColumn(sql, belowWildcards) : [];
  await refreshAssets(sql, pentestId, [...new Set([...named, ...below])]);
}

/** The same as `refreshScope`, for every asset of the engagement. */
export async function refreshEveryScope(sql: Sql, pentestId: number): Promise<void> {
  await refreshAssets(sql, pentestId, await selectColumn(sql, sql`${idsIn(sql, pentestId)} order by value`));
}

function idsInRanges(sql: Sql, pentestId: number, ranges: readonly Interval[]): Promise<number[]> {
  return collectBatches(new AddressSet(ranges).intervals, (intervals) => {
    const firsts = intervals.map(({ first }) => addressText(first));
    const lasts = intervals.map(({ last }) => addressText(last));
    return selectColumn(
      sql,
      sql`
      select a.id from unnest(${firsts}::text[], ${lasts}::text[]) as span (first, last), lateral (
        ${idsIn(sql, pentestId)} and ${usingAddressIndex(sql)}
          and address between span.first::inet and span.last::inet ${plannerFence(sql)}) a`,
    );
  });
}

/** The addresses inside these ranges, and the URLs and APIs at them. */
export async function assetsInRanges(
  sql: Sql,
  pentestId: number,
  ranges: readonly Interval[],
): Promise<ScopedAsset[]> {
  return collectBatches(await idsInRanges(sql, pentestId, ranges), (ids) => readAssets(sql, ids));
}

/** The same as `refreshScope`, after a change to the marking or extent of ranges. */
export async function refreshRanges(sql: Sql, pentestId: number, ranges: readonly Interval[]): Promise<void> {
  await refreshAssets(sql, pentestId, await idsInRanges(sql, pentestId, ranges));
}

import { quote, Refusal } from '../../core/refusal.ts';
import { text } from '../../formats/input/fields.ts';
import type { Sql } from '../../platform/db.ts';
import { found, idOf } from '../operations/resources.ts';
import {
  type AssetKind,
  type AssetValue,
  MAX_VALUE_BYTES,
  parseAssetValue,
  possibleValues,
} from '../values/asset-value.ts';

/** The two ways to name an asset in a query: `listQuery.extend(locatorFields)`. */
export const locatorFields = {
  value: text(MAX_VALUE_BYTES).optional(),
  asset_id: idOf('asset').optional(),
};

export interface Locator {
  value?: string;
  asset_id?: number;
}

export interface KnownAsset extends AssetValue {
  id: number;
}

/** An asset's own value, or a canonical value that is no asset, whose `id` is null. */
export type Located = KnownAsset | (AssetValue & { id: null });

/** For each text, the asset that has it as its value or alias, in any spelling. One query. */
export async function findAssets(
  sql: Sql,
  pentestId: number,
  texts: string[],
  kind?: AssetKind,
): Promise<(KnownAsset | undefined)[]> {
  const readings = texts.map((typed) => possibleValues(typed, kind));
  const wanted = [...new Set(readings.flat())];
  const rows = await sql<(KnownAsset & { spelling: string })[]>`
    select value as spelling, id, kind, value, host, case when address is not null then host end as address
    from tracker_assets where pentest_id = ${pentestId} and value = any(${wanted}::text[])
    union all
    select l.value, a.id, a.kind, a.value, a.host, case when a.address is not null then a.host end
    from tracker_aliases l join tracker_assets a on a.id = l.asset_id
    where l.pentest_id = ${pentestId} and l.value = any(${wanted}::text[])`;
  const known = new Map(rows.map(({ spelling, ...asset }) => [spelling, asset]));
  return readings.map((values) => values.map((value) => known.get(value)).find(Boolean));
}

export function noAssetWith(value: string): string {
  return `No asset has the value or alias ${quote(value)}`;
}

/** Resolves `?value=` or `?asset_id=`. A value need not be an asset, but must be well formed. */
export async function locate(sql: Sql, pentestId: number, { value, asset_id }: Locator): Promise<Located> {
  if (asset_id !== undefined) {
    const rows = await sql<KnownAsset[]>`
      select id, kind, value, host, case when address is not null then host end as address from tracker_assets
      where id = ${asset_id} and pentest_id = ${pentestId}`;
    const asset = found(rows, 'asset', asset_id);
    if (value !== undefined && (await findAssets(sql, pentestId, [value]))[0]?.id !== asset_id) {
      throw new Refusal('invalid', `value ${quote(value)} does not name asset ${asset_id}; send one of them`);
    }
    return asset;
  }
  if (value === undefined) throw new Refusal('invalid', 'value or asset_id is required');
  const [asset] = await findAssets(sql, pentestId, [value]);
  return asset ?? { ...parseAssetValue(value), id: null };
}

import type { Fragment, Sql } from '../../platform/db.ts';
import { tryAssetValue } from '../values/asset-value.ts';
import { type Located, type Locator, locate } from './locate.ts';

/** An asset, or a value that is not an asset, with all of its names. */
export interface AssetNames {
  subject: Located;
  /** Its value and its aliases. */
  values: string[];
  /** The names and addresses in those. */
  hosts: string[];
}

export async function loadAssetNames(sql: Sql, pentestId: number, locator: Locator): Promise<AssetNames> {
  const subject = await locate(sql, pentestId, locator);
  const rows = await sql<{ value: string }[]>`
    select value from tracker_aliases where asset_id = ${subject.id}`;
  const aliases = rows.map((row) => row.value);
  // An app's identifier looks like a host name, but is not one.
  const aliasHosts =
    subject.kind === 'mobile'
      ? []
      : aliases.map((alias) => (tryAssetValue(alias) ?? tryAssetValue(alias, 'api'))?.host);
  return {
    subject,
    values: [subject.value, ...aliases],
    hosts: [subject.host, ...aliasHosts].flatMap((host) => host ?? []),
  };
}

/** Whether a column holds one of the hosts. A wildcard stands for the names below it. */
export function isHostOf(sql: Sql, column: Fragment, { hosts }: AssetNames): Fragment {
  const patterns = hosts
    .filter((host) => host.startsWith('*.'))
    .map((host) => `%${host.slice(1).replaceAll('_', '\\_')}`);
  const below = patterns.length > 0 ? sql`or ${column} like any(${patterns}::text[])` : sql``;
  return sql`(${column} = any(${hosts}::text[]) ${below})`;
}

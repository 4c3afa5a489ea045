import type { Sql } from '../../platform/db.ts';
import { tryAssetValue } from '../values/asset-value.ts';

const ASSET_TAG = 'asset:';

/** A dotted name with a path: `api.example.com/v2`, but not the port `example.com:443/tcp`. */
const SCHEMELESS_API = /^[^\s/:.]+\.[^\s/:]+(?!:\d+\/(?:tcp|udp|sctp)$)(:\d+)?\/\S*$/i;

/** An asset's value in its one spelling. A finding may also name something else, which stays as typed. */
export function canonicalOrTyped(value: string): string {
  return tryAssetValue(value, SCHEMELESS_API.test(value) ? 'api' : undefined)?.value ?? value;
}

/** `Check: X` becomes `check:X`, and an asset tag's value goes through `spell`. */
export function canonicalTag(tag: string, spell: (value: string) => string): string {
  const [, prefix, value = ''] = /^(asset:|check:)\s*(.+)$/is.exec(tag) ?? [];
  if (!prefix) return tag;
  return prefix.toLowerCase() === ASSET_TAG ? ASSET_TAG + spell(value) : prefix.toLowerCase() + value;
}

interface Links {
  affected_asset?: string | null;
  tags?: string[];
}

/** The columns that link a finding to assets, for those of them that were given. */
export async function linkColumns(
  sql: Sql,
  pentestId: number,
  { affected_asset, tags }: Links,
): Promise<{ affected_asset?: string | null; tags?: string }> {
  const typedTags = (tags ?? []).map((tag) => canonicalTag(tag, (value) => value));
  const typed = typedTags
    .filter((tag) => tag.startsWith(ASSET_TAG))
    .map((tag) => tag.slice(ASSET_TAG.length));
  // A mobile app such as com.Example.App reads like a host name, but keeps its capitals.
  const known = await sql<{ value: string }[]>`
    select value from tracker_assets
    where pentest_id = ${pentestId} and value = any(${[...typed, affected_asset ?? '']}::text[])`;
  const spell = (value: string): string =>
    known.some((asset) => asset.value === value) ? value : canonicalOrTyped(value);
  return {
    ...(affected_asset !== undefined && { affected_asset: affected_asset && spell(affected_asset) }),
    ...(tags && { tags: [...new Set(typedTags.map((tag) => canonicalTag(tag, spell)))].join(',') }),
  };
}

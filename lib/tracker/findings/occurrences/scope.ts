import type { Sql } from '../../../platform/db.ts';
import { loadKeptOut } from '../../scope/kept-out.ts';
import { decideScope } from '../../scope/load.ts';
import { hostOf, tryAssetValue } from '../../values/asset-value.ts';

/** Those of the rows' locations that the engagement excludes, by their URL, their host, or a name or alias of that. */
export async function excludedLocations(
  sql: Sql,
  pentestId: number,
  rows: { location: string | null }[],
): Promise<Set<string>> {
  const places = rows.flatMap(({ location }) => {
    if (location === null) return [];
    const value =
      (location.includes('://') && tryAssetValue(location)) || tryAssetValue(hostOf(location) ?? '');
    return value ? [{ location, value }] : [];
  });
  const values = places.map(({ value }) => value);
  const decisions = await decideScope(sql, pentestId, values);
  const keptOut = places.length > 0 ? await loadKeptOut(sql, pentestId) : undefined;
  const excluded = places.filter(({ value }, at) => decisions[at] === 'out_of_scope' || keptOut?.why(value));
  return new Set(excluded.map(({ location }) => location));
}

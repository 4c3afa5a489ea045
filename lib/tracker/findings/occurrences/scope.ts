import type { Sql } from '../../../platform/db.ts';
import { loadKeptOut } from '../../scope/kept-out.ts';
import { decideScope } from '../../scope/load.ts';
import { hostOf, tryAssetValue } from '../../values/asset-value.ts';

/** Those of the locations that the engagement excludes, by their URL, their host, or a name or alias of that. */
export async function excludedLocations(
  sql: Sql,
  pentestId: number,
  locations: string[],
): Promise<Set<string>> {
  const places = locations.flatMap((location) => {
    const value =
      (location.includes('://') && tryAssetValue(location)) || tryAssetValue(hostOf(location) ?? '');
    return value ? [{ location, value }] : [];
  });
  const decisions = await decideScope(
    sql,
    pentestId,
    places.map(({ value }) => value),
  );
  const keptOut = places.length > 0 ? await loadKeptOut(sql, pentestId) : undefined;
  const excluded = places.filter(({ value }, at) => decisions[at] === 'out_of_scope' || keptOut?.why(value));
  return new Set(excluded.map(({ location }) => location));
}

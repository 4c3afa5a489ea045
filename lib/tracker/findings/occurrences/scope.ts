import type { Sql } from '../../../platform/db.ts';
import { tryAssetValue } from '../../assets/values.ts';
import { hostOf } from '../../imports/readers/results/places.ts';
import { decideScope } from '../../scope/load.ts';

/** Those of the locations that the engagement excludes, by their URL or their host. */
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
  return new Set(places.filter((_, at) => decisions[at] === 'out_of_scope').map(({ location }) => location));
}

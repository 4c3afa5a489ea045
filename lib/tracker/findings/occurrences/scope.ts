import { inBatches } from '../../../db/batches.ts';
import type { Sql } from '../../../platform/db.ts';
import { type KeptOut, loadKeptOut } from '../../scope/kept-out.ts';
import { decideScope } from '../../scope/load.ts';
import { hostOf, tryAssetValue } from '../../values/asset-value.ts';

/** Those of the rows' locations that the engagement excludes, by their URL, their host, or a name or alias of that. */
export async function excludedLocations(
  sql: Sql,
  pentestId: number,
  rows: { location: string | null }[],
): Promise<Set<string>> {
  const excluded = new Set<string>();
  let keptOut: KeptOut | undefined;
  for (const batch of inBatches(rows)) {
    const places = batch.flatMap(({ location }) => {
      if (location === null) return [];
      const value =
        (location.includes('://') && tryAssetValue(location)) || tryAssetValue(hostOf(location) ?? '');
      return value ? [{ location, value }] : [];
    });
    const values = places.map(({ value }) => value);
    const decisions = await decideScope(sql, pentestId, values);
    for (const [at, { location, value }] of places.entries()) {
      keptOut ??= await loadKeptOut(sql, pentestId);
      if (decisions[at] === 'out_of_scope' || keptOut.why(value)) excluded.add(location);
    }
  }
  return excluded;
}

import type { Sql } from '../../platform/db.ts';
import type { Stage } from '../coverage/schemas.ts';
import { loadCoverage } from '../coverage/store.ts';
import { loadKeptOut } from '../scope/kept-out.ts';
import { loadScope } from '../scope/load.ts';
import type { AddressSet } from '../values/address-set.ts';
import { addressText, rangeText } from '../values/addresses.ts';
import { MAX_SCAN_ADDRESSES, MAX_TARGETS } from './guard/launch.ts';
import { MAX_TARGET_ADDRESSES } from './guard/target.ts';

/** As much as one scan can hold of what is in scope and not yet covered at this stage, lowest first. */
export async function uncoveredTargets(
  sql: Sql,
  pentestId: number,
  stage: Stage,
  within?: AddressSet,
): Promise<string[]> {
  const [{ inScope }, covered] = await Promise.all([loadScope(sql, pentestId), loadCoverage(sql, pentestId)]);
  const open = inScope.subtract((await loadKeptOut(sql, pentestId)).addresses);
  const { intervals } = (within ? open.intersect(within) : open).subtract(covered[stage]);
  const targets: string[] = [];
  let room = MAX_SCAN_ADDRESSES;
  for (const span of intervals) {
    for (let { first } = span; first <= span.last && room > 0n && targets.length < MAX_TARGETS; ) {
      const size = [span.last - first + 1n, MAX_TARGET_ADDRESSES, room].reduce((a, b) => (b < a ? b : a));
      targets.push(size === 1n ? addressText(first) : rangeText({ first, last: first + size - 1n }));
      first += size;
      room -= size;
    }
  }
  return targets;
}

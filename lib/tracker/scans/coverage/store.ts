import type { Sql } from '../../../platform/db.ts';
import { AddressSet } from '../../scope/address-set.ts';
import { addressNumber, addressText, rangeText } from '../../scope/addresses.ts';
import { loadKeptOut } from '../../scope/kept-out.ts';
import { loadScope } from '../../scope/load.ts';
import { stages } from '../../vocabularies.ts';
import { MAX_SCAN_ADDRESSES, MAX_TARGETS } from '../guard/launch.ts';
import { MAX_TARGET_ADDRESSES } from '../guard/target.ts';
import type { Stage } from './schemas.ts';

/** Coverage is kept as intervals whatever the scope, so that it still holds when scope changes. */
export async function recordCoverage(
  sql: Sql,
  { pentestId, importId = null }: { pentestId: number; importId?: number | null },
  stage: Stage,
  { intervals }: AddressSet,
): Promise<void> {
  if (intervals.length === 0) return;
  await sql`
    insert into tracker_scan_coverage (pentest_id, import_id, stage, first_address, last_address)
    select ${pentestId}, ${importId}, ${stage}, first::inet, last::inet
    from unnest(
      ${intervals.map(({ first }) => addressText(first))}::text[],
      ${intervals.map(({ last }) => addressText(last))}::text[]) as span (first, last)
    on conflict do nothing`;
}

/** The addresses covered at each stage or a later one. */
export async function loadCoverage(sql: Sql, pentestId: number): Promise<Record<Stage, AddressSet>> {
  const rows = await sql<{ stage: Stage; first: string; last: string }[]>`
    select stage, host(first_address) as first, host(last_address) as last
    from tracker_scan_coverage where pentest_id = ${pentestId}`;
  const spans = rows.map(({ stage, first, last }) => ({
    rank: stages.indexOf(stage),
    first: addressNumber(first),
    last: addressNumber(last),
  }));
  const from = (stage: Stage): AddressSet =>
    new AddressSet(spans.filter(({ rank }) => rank >= stages.indexOf(stage)));
  return { discovery: from('discovery'), ports: from('ports'), services: from('services') };
}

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

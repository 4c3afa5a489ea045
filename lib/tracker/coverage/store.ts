import type { Sql } from '../../platform/db.ts';
import { AddressSet } from '../values/address-set.ts';
import { addressNumber, addressText } from '../values/addresses.ts';
import { stages } from '../vocabularies.ts';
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

/** A scan of fewer TCP ports is a search for particular services, and does not count as a port scan. */
export const FEWEST_PORTS_OF_A_PORT_SCAN = 100;

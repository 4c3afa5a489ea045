import type { Fragment, Sql } from '../../platform/db.ts';
import { findingsNaming } from '../findings/naming.ts';
import type { Caller } from '../operations/caller.ts';
import { visiblePentests } from '../operations/visibility.ts';
import type { Asset } from './schemas.ts';

/** A subquery of an asset's value and aliases. */
function namesOf(sql: Sql, { id, value }: Asset): Fragment {
  return sql`(select value from tracker_aliases where asset_id = ${id} union all select ${value})`;
}

/** What has been recorded on an asset, in words: `2 checks`, `notes`. */
export async function recordedWork(sql: Sql, caller: Caller, asset: Asset): Promise<string[]> {
  const { id, pentest_id, kind, notes } = asset;
  const spellings = sql`(select ${pentest_id}::bigint as pentest_id, value from ${namesOf(sql, asset)} names)`;
  const counts = await sql<{ one: string; several: string; count: number }[]>`
    select * from (values
      ('check', 'checks', (
        select count(*) from tracker_checks where asset_id = ${id} and (status <> 'todo' or notes <> ''))),
      ('finding', 'findings', (
        select count(distinct id) from ${findingsNaming(sql, spellings)} named)),
      ('API endpoint', 'API endpoints', (select count(*) from tracker_api_endpoints where asset_id = ${id})),
      ('file', 'files', (select count(*) from tracker_files where asset_id = ${id} and file_key is not null)),
      ('observation', 'observations', (select count(*) from tracker_observations where asset_id = ${id})),
      ('alias', 'aliases', (select count(*) from tracker_aliases where asset_id = ${id})),
      ('port', 'ports', (
        select count(*) from tracker_ports
        where pentest_id = ${pentest_id} and host in ${namesOf(sql, asset)} and ${kind} in ('ip', 'domain'))),
      ('edge', 'edges', (
        select count(*) from tracker_edges
        where (from_type = 'asset' and from_id = ${id} and to_pentest_id in ${visiblePentests(sql, caller)})
          or (to_type = 'asset' and to_id = ${id} and pentest_id in ${visiblePentests(sql, caller)})))
    ) as work (one, several, count) where count > 0`;
  const counted = counts.map(({ one, several, count }) => `${count} ${count === 1 ? one : several}`);
  return notes?.trim() ? [...counted, 'notes'] : counted;
}

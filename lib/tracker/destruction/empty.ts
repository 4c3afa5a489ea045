import { COSTLY_ROWS_PER_BATCH, deleteChildren, inBatches, selectColumn } from '../../db/batches.ts';
import type { Sql } from '../../platform/db.ts';
import type { EngagementTable } from '../engagements/tables.ts';

/** The tables that can be large, each before those that it cascades from. */
const LARGE: EngagementTable[] = [
  'edges',
  'sightings',
  'ports',
  'observations',
  'api_endpoints',
  'checks',
  'files',
  'ip_ranges',
  'name_addresses',
  'scan_coverage',
  'probes',
  'attachments',
  'occurrences',
];
/** Each of their rows cascades to many tables. */
const CASCADING: EngagementTable[] = ['findings', 'assets', 'scans'];

/** Deletes the bulk of an engagement in short statements. The rest goes with its own row. */
export async function emptyPentest(sql: Sql, id: number): Promise<void> {
  for (const table of LARGE) await deleteChildren(sql, `tracker_${table}`, 'pentest_id', [id]);
  const findingIds = await selectColumn(sql, sql`select id from tracker_findings where pentest_id = ${id}`);
  for (const ids of inBatches(findingIds)) await deleteChildren(sql, 'tracker_revisions', 'finding_id', ids);
  for (const table of CASCADING)
    await deleteChildren(sql, `tracker_${table}`, 'pentest_id', [id], COSTLY_ROWS_PER_BATCH);
}

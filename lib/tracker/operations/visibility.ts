import type { Fragment, Sql } from '../../platform/db.ts';
import type { Caller } from './caller.ts';

/** A subquery of the engagements that a caller may see: `pentest_id in ${visiblePentests(sql, caller)}`. */
export function visiblePentests(sql: Sql, { org, key }: Caller): Fragment {
  const pinned = key?.pentestId ? sql`and id = ${key.pentestId}` : sql``;
  return sql`(select id from tracker_pentests where org_id = ${org.id} ${pinned})`;
}

/** Whether `visiblePentests` is all of the organization's, now and later. Change the two together. */
export function seesEveryPentest({ key }: Caller): boolean {
  return !key?.pentestId;
}

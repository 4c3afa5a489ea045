import type { Fragment, Sql } from '../../platform/db.ts';
import type { Caller } from './caller.ts';

/** A subquery of the engagements that a caller may see: `pentest_id in ${visiblePentests(sql, caller)}`. */
export function visiblePentests(sql: Sql, { org, user, key }: Caller): Fragment {
  const pinned = key?.pentestId ? sql`and id = ${key.pentestId}` : sql``;
  const own = sql`org_id = ${org.id} and user_id = ${user.id}`;
  // The membership is read by the query itself, so a change of access applies at once.
  return sql`(
    select id from tracker_pentests where org_id = ${org.id} ${pinned} and (
      (select role = 'owner' from tracker_members where ${own})
      or (not restricted and (select access = 'all' from tracker_members where ${own}))
      or id in (select pentest_id from tracker_pentest_members where ${own})))`;
}

/** Whether `visiblePentests` is all of the organization's, now and later. Change the two together. */
export function seesEveryPentest({ key }: Caller): boolean {
  return !key?.pentestId;
}

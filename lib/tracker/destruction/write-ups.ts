import type { Sql } from '../../platform/db.ts';

/**
 * Deletes the `taken` write-ups. Their audit entries and stored replies belong to the organization, so they
 * are found here, along with those of the engagement's write-ups that were deleted earlier.
 */
export async function forgetWriteUps(
  sql: Sql,
  orgId: number,
  pentestId: number,
  taken: number[],
): Promise<void> {
  await sql`delete from tracker_library_entries where id = any(${taken}::bigint[])`;
  const gone = sql`(
    select unnest(${taken}::bigint[])::text as id
    union select details ->> 'id' from tracker_audit_log
      where pentest_id = ${pentestId} and action = 'POST /findings/{finding_id}/library'
    except select id::text from tracker_library_entries where org_id = ${orgId})`;
  await sql`
    update tracker_audit_log set details = '{}', sentence = null, more_names = null
    where org_id = ${orgId} and action like '% /library/{entry_id}' and substring(path from '[0-9]+$') in ${gone}`;
  // Of the replies that belong to no engagement, only a write-up's goes from its id to a title and severity.
  await sql`
    delete from tracker_idempotency_keys where org_id = ${orgId} and pentest_id is null
      and substring(reply::json ->> 'body' from '^[{]"id":([0-9]+),"title":.*,"severity":') in ${gone}`;
}

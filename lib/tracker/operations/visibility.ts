import { Refusal } from '../../core/refusal.ts';
import type { Fragment, Sql } from '../../platform/db.ts';
import type { Caller } from './caller.ts';

/** A subquery of the engagements that a member sees. It reads the membership, so a change applies at once. */
export function pentestsOfMember(sql: Sql, orgId: number | Fragment, userId: number | Fragment): Fragment {
  const own = sql`org_id = ${orgId} and user_id = ${userId}`;
  return sql`(
    select id from tracker_pentests where org_id = ${orgId} and (
      (select role = 'owner' from tracker_members where ${own})
      or (not restricted and (select access = 'all' from tracker_members where ${own}))
      or id in (select pentest_id from tracker_pentest_members where ${own})))`;
}

/** A subquery of the engagements that a caller may see: `pentest_id in ${visiblePentests(sql, caller)}`. */
export function visiblePentests(sql: Sql, { org, user, key }: Caller): Fragment {
  const all = pentestsOfMember(sql, org.id, user.id);
  return key?.pentestId ? sql`(select id from ${all} seen where id = ${key.pentestId})` : all;
}

/** A subquery of the one engagement that a query names, which has passed the access check, or else of all visible ones. */
export function pentestsOf(sql: Sql, caller: Caller, only: number | undefined): Fragment {
  return only ? sql`(select ${only}::bigint)` : visiblePentests(sql, caller);
}

/** A subquery of the destroyed engagements that were restricted to others. Their records name the members. */
export function hiddenDestroyed(sql: Sql, { org, user }: Caller): Fragment {
  return sql`(
    select pentest_id from tracker_destructions
    where org_id = ${org.id} and reader_ids is not null and ${user.id} <> all(reader_ids) and not exists (
      select from tracker_members where org_id = ${org.id} and user_id = ${user.id} and role = 'owner'))`;
}

/** A subquery of the organization's other engagements, for what also outlives an engagement or belongs to none. */
export function hiddenPentests(sql: Sql, caller: Caller): Fragment {
  // `except` is never a nested loop, whatever the statistics say.
  return sql`(
    (select id from tracker_pentests where org_id = ${caller.org.id} except ${visiblePentests(sql, caller)})
    union all ${hiddenDestroyed(sql, caller)})`;
}

export async function seesPentest(sql: Sql, caller: Caller, id: number): Promise<boolean> {
  return (await sql`select from ${visiblePentests(sql, caller)} visible where id = ${id}`).length > 0;
}

/** Whether the caller sees every engagement that is not restricted, now and later. */
export async function hasFullAccess(sql: Sql, { org, user, key }: Caller): Promise<boolean> {
  if (key?.pentestId) return false;
  const rows = await sql`
    select from tracker_members where org_id = ${org.id} and user_id = ${user.id} and access = 'all'`;
  return rows.length > 0;
}

export async function seesEveryPentest(sql: Sql, caller: Caller): Promise<boolean> {
  if (!(await hasFullAccess(sql, caller))) return false;
  return (await sql`select from ${hiddenPentests(sql, caller)} hidden limit 1`).length === 0;
}

/** `action` completes "cannot", as in "change a code". */
export async function requireFullAccess(sql: Sql, caller: Caller, action: string): Promise<void> {
  if (await hasFullAccess(sql, caller)) return;
  throw new Refusal('forbidden', `With access to assigned engagements only, you cannot ${action}`);
}

/** A subquery of the users whom a caller may see. Who works on other engagements would tell of their clients. */
export function visibleMembers(sql: Sql, caller: Caller): Fragment {
  const { org, user } = caller;
  return sql`(
    select user_id from tracker_members where org_id = ${org.id} and (
      (select access = 'all' from tracker_members where org_id = ${org.id} and user_id = ${user.id})
      or user_id = ${user.id}
      or user_id in (
        select user_id from tracker_pentest_members where pentest_id in ${visiblePentests(sql, caller)})))`;
}

/** The condition on a key's row. One's own key stays in sight, so that it can be revoked. */
export function isVisibleKey(sql: Sql, caller: Caller): Fragment {
  return sql`(pentest_id is null or user_id = ${caller.user.id} or pentest_id in ${visiblePentests(sql, caller)})`;
}

import { Refusal } from '../../core/refusal.ts';
import { plannerFence, readByIndexes } from '../../db/planner.ts';
import type { Sql } from '../../platform/db.ts';
import type { Caller } from '../operations/caller.ts';
import { isVisibleKey } from '../operations/visibility.ts';
import { managedBy } from './api-keys.ts';
import type { KeyDescendants } from './schemas.ts';

const MAX_NAMED_KEYS = 10;

/** What revoking a key ends besides it. The foreign keys do the ending. */
export async function descendantsOf(sql: Sql, caller: Caller, id: number): Promise<KeyDescendants> {
  const own = await sql`select from tracker_api_keys where id = ${id} and ${managedBy(sql, caller)}`;
  if (own.length === 0) throw new Refusal('forbidden', "Only an admin can look into another member's key");
  const [descendants] = await readByIndexes(
    sql,
    sql<[KeyDescendants]>`
    with recursive family as (
      select id, name, user_id, pentest_id from tracker_api_keys where id = ${id}
      union all
      select child.* from family, lateral (
        select id, name, user_id, pentest_id from tracker_api_keys where parent_id = family.id ${plannerFence(sql)}) child
    ), shown as (
      select id, name from family
      where id <> ${id} and ${isVisibleKey(sql, caller)}
    )
    select (select count(*)::int from shown) as keys,
      array(select name from shown order by id limit ${MAX_NAMED_KEYS}) as key_names,
      (select count(*)::int from tracker_invitations
        where key_id in (select id from family) and expires_at > now()) as invitations`,
  );
  return descendants;
}

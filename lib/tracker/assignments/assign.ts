import type { Sql } from '../../platform/db.ts';
import type { EngagementRole } from '../operations/roles.ts';

/** Makes a member of the organization a member of the engagement. False if they already are one. */
export async function assignUser(
  sql: Sql,
  pentestId: number,
  userId: number,
  role: EngagementRole | null = null,
): Promise<boolean> {
  const { count } = await sql`
    insert into tracker_pentest_members (pentest_id, org_id, user_id, role)
    select id, org_id, ${userId}, ${role} from tracker_pentests where id = ${pentestId}
    on conflict do nothing`;
  return count > 0;
}

import type { Sql } from '../../platform/db.ts';
import type { EngagementRole } from '../operations/roles.ts';

/** Makes a member of the organization a member of the engagement. False if they already are one. */
export async function assignUser(
  sql: Sql,
  pentestId: number,
  userId: number,
  role: EngagementRole | null = null,
): Promise<boolean> {
  // Holds the membership, since removing it locks the organization and not the engagement.
  const { count } = await sql`
    insert into tracker_pentest_members (pentest_id, org_id, user_id, role)
    select p.id, org_id, user_id, ${role} from tracker_pentests p join tracker_members m using (org_id)
    where p.id = ${pentestId} and user_id = ${userId} for key share of m
    on conflict do nothing`;
  return count > 0;
}

/** Call it with the organization locked. */
export async function copyAssignments(sql: Sql, from: number, to: number): Promise<void> {
  await sql`
    insert into tracker_pentest_members (pentest_id, org_id, user_id, role)
    select ${to}, org_id, user_id, role from tracker_pentest_members where pentest_id = ${from}`;
}

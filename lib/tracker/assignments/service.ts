import { quote, Refusal } from '../../core/refusal.ts';
import type { Fragment, Sql } from '../../platform/db.ts';
import { contains, orderBy, type Page, selectPage } from '../operations/lists.ts';
import { assignUser } from './assign.ts';
import type { Assignment, AssignmentChanges, AssignmentInput, AssignmentQuery } from './schemas.ts';

function assignmentRows(sql: Sql, pentestId: number): Fragment {
  return sql`(
    select u.id, user_id, pentest_id, u.username, a.role, a.created_at,
      case when m.role = 'owner' then m.role else coalesce(a.role, m.role) end as effective_role
    from tracker_pentest_members a join tracker_members m using (org_id, user_id)
    join tracker_users u on u.id = user_id where pentest_id = ${pentestId}) a`;
}

function notAssigned(): Refusal {
  return new Refusal('not_found', 'That person is not a member of this engagement');
}

async function getAssignment(sql: Sql, pentestId: number, userId: number): Promise<Assignment> {
  const [assignment] = await sql<
    Assignment[]
  >`select * from ${assignmentRows(sql, pentestId)} where id = ${userId}`;
  if (!assignment) throw notAssigned();
  return assignment;
}

export function listAssignments(
  sql: Sql,
  pentestId: number,
  query: AssignmentQuery,
): Promise<Page<Assignment>> {
  return selectPage(sql, query, {
    columns: sql`*`,
    from: assignmentRows(sql, pentestId),
    where: [sql`true`, query.q && contains(sql, query.q, [sql`username`])],
    order: orderBy(sql, query.sort, {
      created_at: [sql`created_at`, sql`id`],
      username: [sql`lower(username)`, sql`id`],
      id: [sql`id`],
    }),
  });
}

export async function addAssignment(
  sql: Sql,
  pentestId: number,
  { user_id, role = null }: AssignmentInput,
): Promise<Assignment> {
  const isNew = await assignUser(sql, pentestId, user_id, role);
  const assignment = await getAssignment(sql, pentestId, user_id);
  if (isNew) return assignment;
  throw new Refusal('conflict', `${quote(assignment.username)} is already a member of this engagement`);
}

export async function changeAssignment(
  sql: Sql,
  pentestId: number,
  userId: number,
  { role }: AssignmentChanges,
): Promise<Assignment> {
  if (role !== undefined)
    await sql`update tracker_pentest_members set role = ${role} where pentest_id = ${pentestId} and user_id = ${userId}`;
  return getAssignment(sql, pentestId, userId);
}

export async function removeAssignment(sql: Sql, pentestId: number, userId: number): Promise<void> {
  const { count } = await sql`
    delete from tracker_pentest_members where pentest_id = ${pentestId} and user_id = ${userId}`;
  if (count === 0) throw notAssigned();
}

import { Refusal } from '../../core/refusal.ts';
import type { Sql } from '../../platform/db.ts';
import type { Caller } from './caller.ts';
import { atLeast, lowerOf, type Role } from './roles.ts';

export function requireRole({ role }: Pick<Caller, 'role'>, least: Role | 'public'): void {
  if (least === 'public' || atLeast(role, least)) return;
  throw new Refusal('forbidden', `This needs the role ${least} or above; yours is ${role}`);
}

/**
 * By engagement, the roles that replace the caller's role in the organization. An owner is never lowered, and
 * a key's role still caps them.
 */
export async function engagementRolesOf(
  sql: Sql,
  { org, user, key }: Caller,
  among?: number[],
): Promise<Map<number, Role>> {
  const rows = await sql<{ pentest_id: number; role: Role; key_role: Role | null }[]>`
    select pentest_id, a.role, (select role from tracker_api_keys where id = ${key?.id ?? null}) as key_role
    from tracker_pentest_members a join tracker_members m using (org_id, user_id)
    where org_id = ${org.id} and user_id = ${user.id} and a.role is not null and m.role <> 'owner'
      ${key?.pentestId ? sql`and pentest_id = ${key.pentestId}` : sql``}
      ${among ? sql`and pentest_id = any(${among}::bigint[])` : sql``}`;
  return new Map(rows.map(({ pentest_id, role, key_role }) => [pentest_id, lowerOf(role, key_role ?? role)]));
}

/** A member of the organization with their lowest role in these engagements. */
export async function actingWithin(sql: Sql, member: Caller, pentestIds: number[]): Promise<Caller> {
  if (pentestIds.length === 0 || member.role === 'owner') return member;
  const replaced = await engagementRolesOf(sql, member, pentestIds);
  return { ...member, role: pentestIds.map((id) => replaced.get(id) ?? member.role).reduce(lowerOf) };
}

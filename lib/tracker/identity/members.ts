import { quote, Refusal } from '../../core/refusal.ts';
import type { Fragment, Sql } from '../../platform/db.ts';
import type { Caller } from '../operations/caller.ts';
import { contains, orderBy, type Page, selectPage } from '../operations/lists.ts';
import { found } from '../operations/resources.ts';
import { type AccessLevel, atLeast, type Role, roles } from '../operations/roles.ts';
import { visibleMembers } from '../operations/visibility.ts';
import type { MemberChanges, MemberInput, MemberQuery, OrgMember } from './org-schemas.ts';
import { createUser, findUser } from './users.ts';

const INVITE_INSTEAD = 'Invite someone who has an account already, so that they can agree to join';

function memberRows(sql: Sql, orgId: number): Fragment {
  return sql`(
    select u.id, m.user_id, m.org_id, u.username, m.role, m.access, m.created_at,
      u.totp_secret is not null as has_second_factor
    from tracker_members m join tracker_users u on u.id = m.user_id where m.org_id = ${orgId}) m`;
}

async function getMember(sql: Sql, orgId: number, userId: number): Promise<OrgMember> {
  const rows = await sql<OrgMember[]>`select * from ${memberRows(sql, orgId)} where id = ${userId}`;
  return found(rows, 'user', userId);
}

export function listMembers(sql: Sql, caller: Caller, query: MemberQuery): Promise<Page<OrgMember>> {
  const { q, role, access, sort } = query;
  return selectPage(sql, query, {
    columns: sql`*`,
    from: memberRows(sql, caller.org.id),
    where: [
      sql`id in ${visibleMembers(sql, caller)}`,
      q && contains(sql, q, [sql`username`]),
      role && sql`role = any(${role}::text[])`,
      access && sql`access = any(${access}::text[])`,
    ],
    order: orderBy(sql, sort, {
      created_at: [sql`created_at`, sql`id`],
      username: [sql`lower(username)`, sql`id`],
      role: [sql`array_position(${[...roles]}::text[], role)`, sql`id`],
      id: [sql`id`],
    }),
  });
}

/** Nobody gives or takes a role above their own. With a key, that is the key's role. */
export function requireAuthorityOver(caller: Caller, role: Role): void {
  if (atLeast(caller.role, role)) return;
  throw new Refusal('forbidden', `Only an ${role} can appoint, change or remove an ${role}`);
}

/** An admin could give themselves any access. */
export function requireAccessFits(role: Role, access: AccessLevel): void {
  if (access === 'assigned' && atLeast(role, 'admin'))
    throw new Refusal(
      'invalid',
      `access must be all for an ${role}; only viewers and members can be assigned`,
    );
}

async function requireAnotherOwner(sql: Sql, { id, org_id, role, username }: OrgMember): Promise<void> {
  if (role !== 'owner') return;
  const others = await sql`
    select from tracker_members where org_id = ${org_id} and role = 'owner' and user_id <> ${id} limit 1`;
  if (others.length === 0)
    throw new Refusal('conflict', `${quote(username)} is the last owner; appoint another owner first`);
}

async function requireNewName(sql: Sql, orgId: number, username: string): Promise<void> {
  const user = await findUser(sql, username);
  if (!user) return;
  const memberships = await sql`select from tracker_members where org_id = ${orgId} and user_id = ${user.id}`;
  const problem = memberships.length > 0 ? "is already a member's" : `is taken. ${INVITE_INSTEAD}`;
  throw new Refusal('conflict', `The username ${quote(username)} ${problem}`);
}

/** Creates a user. One who exists joins only by accepting an invitation. */
export async function addMember(
  sql: Sql,
  caller: Caller,
  input: Omit<MemberInput, 'password'>,
  passwordHash: string | undefined,
): Promise<OrgMember> {
  const role = input.role ?? 'member';
  const access = input.access ?? 'all';
  requireAuthorityOver(caller, role);
  requireAccessFits(role, access);
  if (!passwordHash) throw new Refusal('invalid', `password is required to create a user. ${INVITE_INSTEAD}`);
  await requireNewName(sql, caller.org.id, input.username);
  const user = await createUser(sql, input.username, passwordHash);
  await sql`
    insert into tracker_members (org_id, user_id, role, access)
    values (${caller.org.id}, ${user.id}, ${role}, ${access})`;
  return getMember(sql, caller.org.id, user.id);
}

export async function changeMember(
  sql: Sql,
  caller: Caller,
  userId: number,
  changes: MemberChanges,
): Promise<OrgMember> {
  const member = await getMember(sql, caller.org.id, userId);
  const { role = member.role, access = member.access } = changes;
  requireAuthorityOver(caller, member.role);
  requireAuthorityOver(caller, role);
  requireAccessFits(role, access);
  if (role !== 'owner') await requireAnotherOwner(sql, member);
  await sql`
    update tracker_members set role = ${role}, access = ${access}
    where org_id = ${caller.org.id} and user_id = ${userId}`;
  return { ...member, role, access };
}

/** Their sessions and keys in the organization go with the membership. */
export async function removeMember(sql: Sql, caller: Caller, userId: number): Promise<void> {
  // Anyone can leave, but a key cannot decide that for its issuer.
  const leaves = userId === caller.user.id && !caller.key;
  if (!leaves && !atLeast(caller.role, 'admin')) {
    throw new Refusal('forbidden', `This needs the role admin or above; yours is ${caller.role}`);
  }
  const member = await getMember(sql, caller.org.id, userId);
  requireAuthorityOver(caller, member.role);
  await requireAnotherOwner(sql, member);
  await sql`delete from tracker_members where org_id = ${caller.org.id} and user_id = ${userId}`;
}

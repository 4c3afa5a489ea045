import { Refusal } from '../../core/refusal.ts';
import { digest, randomSecret } from '../../core/secrets.ts';
import type { Fragment, Sql } from '../../platform/db.ts';
import type { Caller } from '../operations/caller.ts';
import { contains, orderBy, type Page, selectPage } from '../operations/lists.ts';
import { atLeast, lowerOf } from '../operations/roles.ts';
import { isVisibleKey } from '../operations/visibility.ts';
import type { ApiKey, ApiKeyInput, ApiKeyQuery } from './schemas.ts';

function keyColumns(sql: Sql): Fragment {
  return sql`
    id, name, prefix, role, pentest_id, can_change_scope, can_publish, user_id, expires_at, last_used_at, created_at,
    (select username from tracker_users u where u.id = user_id) as username,
    parent_id, (select p.name from tracker_api_keys p where p.id = tracker_api_keys.parent_id) as parent_name`;
}

/** Admins manage every key of the organization, and members their own. */
export function managedBy(sql: Sql, { org, user, role }: Caller): Fragment {
  return sql`org_id = ${org.id} ${atLeast(role, 'admin') ? sql`` : sql`and user_id = ${user.id}`}`;
}

export function listApiKeys(sql: Sql, caller: Caller, query: ApiKeyQuery): Promise<Page<ApiKey>> {
  const { q, role, pentest_id, user_id, sort } = query;
  return selectPage(sql, query, {
    columns: keyColumns(sql),
    from: sql`tracker_api_keys`,
    where: [
      managedBy(sql, caller),
      isVisibleKey(sql, caller),
      q && contains(sql, q, [sql`name`, sql`prefix`]),
      role && sql`role = any(${role}::text[])`,
      pentest_id && sql`pentest_id = ${pentest_id}`,
      user_id && sql`user_id = ${user_id}`,
    ],
    order: orderBy(sql, sort, {
      created_at: [sql`id`],
      name: [sql`lower(name)`, sql`id`],
      last_used_at: [sql`coalesce(last_used_at, '-infinity')`, sql`id`],
      expires_at: [sql`expires_at`, sql`id`],
      id: [sql`id`],
    }),
  });
}

/** Issues a key that is no wider than its issuer, in role or in lifetime. */
export async function issueApiKey(
  sql: Sql,
  issuer: Caller,
  input: ApiKeyInput,
): Promise<ApiKey & { key: string }> {
  const role = input.role ?? (input.pentest_id ? lowerOf(issuer.role, 'member') : issuer.role);
  if (!atLeast(issuer.role, role)) {
    throw new Refusal('forbidden', `A key's role cannot be above your own, ${issuer.role}`);
  }
  if (input.pentest_id && atLeast(role, 'admin')) {
    throw new Refusal('invalid', 'role must be viewer or member on a key for one engagement');
  }
  const latest = issuer.key?.expiresAt ?? null;
  const expiresAt = input.expires_at ?? latest;
  if (expiresAt && Date.parse(expiresAt) <= Date.now())
    throw new Refusal('invalid', 'expires_at must be in the future');
  if (expiresAt && latest && expiresAt > latest) {
    throw new Refusal('forbidden', `A key cannot outlive the key that issues it, which expires at ${latest}`);
  }

  const prefix = randomSecret(8);
  const key = `parapet_${prefix}_${randomSecret(40)}`;
  const [stored] = await sql<[ApiKey]>`
    insert into tracker_api_keys (
      org_id, user_id, name, prefix, digest, role, pentest_id, can_change_scope, can_publish, expires_at,
      parent_id)
    values (${issuer.org.id}, ${issuer.user.id}, ${input.name}, ${prefix}, ${digest(key)}, ${role},
      ${input.pentest_id ?? null}, ${input.can_change_scope}, ${input.can_publish}, ${expiresAt},
      ${issuer.key?.id ?? null})
    returning ${keyColumns(sql)}`;
  return { ...stored, key };
}

/** The keys and invitations that descend from it go too. */
export async function revokeApiKey(sql: Sql, caller: Caller, id: number): Promise<void> {
  const { count } = await sql`delete from tracker_api_keys where id = ${id} and ${managedBy(sql, caller)}`;
  if (count === 0) throw new Refusal('forbidden', "Only an admin can revoke another member's key");
}

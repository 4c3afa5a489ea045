import { quote, Refusal } from '../../core/refusal.ts';
import { whenTaken } from '../../db/errors.ts';
import { slugify } from '../../formats/text/words.ts';
import type { Sql } from '../../platform/db.ts';
import type { Caller, Member } from '../operations/caller.ts';
import { contains, orderBy, type Page, selectPage } from '../operations/lists.ts';
import { found } from '../operations/resources.ts';
import { requireOwnSecondFactor } from '../second-factor/requirement.ts';
import type { Org, OrgChanges, OrgQuery } from './org-schemas.ts';

function slugOf(name: string): string {
  return slugify(name)?.slice(0, 63) ?? `org-${crypto.randomUUID().slice(0, 8)}`;
}

/** Creates an organization with `user` as its owner. */
export async function createOrg(
  sql: Sql,
  user: Member['user'],
  name: string,
  chosenSlug?: string,
): Promise<Member> {
  const slug = chosenSlug ?? slugOf(name);
  const [org] = await sql<Member['org'][]>`
    insert into tracker_orgs (name, slug) values (${name}, ${slug})
    on conflict do nothing returning id, slug, name`;
  if (!org) {
    const subject = chosenSlug
      ? 'The slug'
      : `The name ${quote(name)} is too like another organization's: the slug`;
    throw new Refusal('conflict', `${subject} ${quote(slug)} is taken`);
  }
  await sql`insert into tracker_members (org_id, user_id, role) values (${org.id}, ${user.id}, 'owner')`;
  return { user, org, role: 'owner' };
}

export async function getOrg(sql: Sql, { org, role }: Member): Promise<Org> {
  const rows = await sql<Omit<Org, 'role'>[]>`
    select id, slug, name, require_second_factor, created_at from tracker_orgs where id = ${org.id}`;
  return { ...found(rows, 'org', org.id), role };
}

/** A key sees its own organization alone, and its own role there. */
export function listOrgs(sql: Sql, caller: Caller, query: OrgQuery): Promise<Page<Org>> {
  const { q, slug, sort } = query;
  return selectPage(sql, query, {
    columns: sql`o.id, o.slug, o.name, o.require_second_factor, o.created_at,
      ${caller.key ? sql`${caller.role}::text` : sql`m.role`} as role`,
    from: sql`tracker_orgs o join tracker_members m on m.org_id = o.id`,
    where: [
      sql`m.user_id = ${caller.user.id}`,
      caller.key && sql`o.id = ${caller.org.id}`,
      q && contains(sql, q, [sql`o.name`, sql`o.slug`]),
      slug && sql`o.slug = any(${slug}::text[])`,
    ],
    order: orderBy(sql, sort, {
      joined_at: [sql`m.created_at`, sql`o.id`],
      created_at: [sql`o.id`],
      name: [sql`lower(o.name)`, sql`o.id`],
      slug: [sql`o.slug`],
      id: [sql`o.id`],
    }),
  });
}

export async function changeOrg(sql: Sql, owner: Member, changes: OrgChanges): Promise<Org> {
  if (changes.require_second_factor) await requireOwnSecondFactor(sql, owner);
  if (Object.keys(changes).length > 0) {
    await sql`update tracker_orgs set ${sql(changes)} where id = ${owner.org.id}`.catch(
      whenTaken(`The slug ${quote(changes.slug ?? owner.org.slug)} is taken`),
    );
  }
  return getOrg(sql, owner);
}

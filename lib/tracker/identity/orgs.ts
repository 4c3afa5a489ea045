import { quote, Refusal } from '../../http/errors.ts';
import type { Sql } from '../../platform/db.ts';
import type { Member } from './caller.ts';

function slugOf(name: string): string {
  const words = name
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .toLowerCase()
    .match(/[a-z0-9]+/g);
  return words?.join('-').slice(0, 63) ?? `org-${crypto.randomUUID().slice(0, 8)}`;
}

/** Creates an organization with `user` as its owner. */
export async function createOrg(
  sql: Sql,
  user: Member['user'],
  name: string,
  slug: string = slugOf(name),
): Promise<Member> {
  const [org] = await sql<Member['org'][]>`
    insert into tracker_orgs (name, slug) values (${name}, ${slug})
    on conflict do nothing returning id, slug, name`;
  if (!org) throw new Refusal('conflict', `The slug ${quote(slug)} is taken`);
  await sql`insert into tracker_members (org_id, user_id, role) values (${org.id}, ${user.id}, 'owner')`;
  return { user, org, role: 'owner' };
}

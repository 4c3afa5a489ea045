import { quote, Refusal } from '../../core/refusal.ts';
import { lock } from '../../db/transaction.ts';
import { checkedChanges, type Seen } from '../../formats/input/seen.ts';
import type { Fragment, Sql } from '../../platform/db.ts';
import {
  type ApiRoot,
  nameApiRoots,
  noSuchApiRoot,
  pickApiRoot,
  type StoredApiRoot,
  slugOf,
} from './root-names.ts';

export type ApiRootChanges = Partial<Omit<ApiRoot, 'id' | 'slug'>> & { seen?: Seen };

export type NewApiRoot = Pick<ApiRoot, 'title' | 'default' | 'is_public'> &
  Partial<Pick<ApiRoot, 'id' | 'description' | 'listed_by_id'>>;

export function rootColumns(sql: Sql): Fragment {
  return sql`id, title, description, "default", is_public, listed_by_id, slugs`;
}

export async function listApiRoots(sql: Sql): Promise<ApiRoot[]> {
  return nameApiRoots(
    await sql<StoredApiRoot[]>`select ${rootColumns(sql)} from opentaxii_api_root order by id`,
  );
}

function requireFreeSlug(others: readonly ApiRoot[], slug: string | null): void {
  const holder = slug && pickApiRoot(others, slug);
  if (!holder) return;
  throw new Refusal(
    'conflict',
    holder.slug === slug
      ? `title: another API root is already served at /taxii2/${slug}/; choose another title`
      : `title: the API root ${quote(holder.title)} still answers at /taxii2/${slug}/; choose another title, or release that former slug`,
  );
}

async function clearDefault(sql: Sql): Promise<void> {
  await sql`update opentaxii_api_root set "default" = false where "default"`;
}

/** Needs a transaction. The first root is the default, and a new default takes over from the old one. */
export async function createApiRoot(sql: Sql, root: NewApiRoot): Promise<ApiRoot> {
  await lock(sql, 'taxii api roots');
  const { id = crypto.randomUUID(), title, description = null, is_public, listed_by_id = false } = root;
  const slug = slugOf(title);
  const roots = await listApiRoots(sql);
  if (pickApiRoot(roots, id)) throw new Refusal('conflict', `An API root with the id ${id} already exists`);
  requireFreeSlug(roots, slug);
  if (root.default) await clearDefault(sql);
  await sql`
    insert into opentaxii_api_root (${rootColumns(sql)})
    values (${id}, ${title}, ${description}, ${root.default || roots.length === 0}, ${is_public},
      ${listed_by_id}, ${slug ? [slug] : []}::text[])`;
  return requireApiRoot(sql, id);
}

/** Needs a transaction. `former_slugs` can only be shortened, which frees the rest for other roots. */
export async function updateApiRoot(sql: Sql, name: string, changes: ApiRootChanges): Promise<ApiRoot> {
  await lock(sql, 'taxii api roots');
  const old = await requireApiRoot(sql, name);
  const root = { ...old, ...(await checkedChanges(changes, () => old)) };
  const foreign = root.former_slugs.find((slug) => !old.former_slugs.includes(slug));
  if (foreign !== undefined)
    throw new Refusal(
      'invalid',
      `former_slugs has ${quote(foreign)}, which is no former slug of this API root`,
    );
  const slug = slugOf(root.title) === slugOf(old.title) ? old.slug : slugOf(root.title);
  const others = (await listApiRoots(sql)).filter(({ id }) => id !== old.id);
  requireFreeSlug(others, slug);
  const slugs = new Set([...root.former_slugs, old.slug, slug].filter((each) => each !== null));
  if (root.default !== old.default) await clearDefault(sql);
  await sql`
    update opentaxii_api_root
    set title = ${root.title}, description = ${root.description}, "default" = ${root.default},
      is_public = ${root.is_public}, listed_by_id = ${root.listed_by_id}, slugs = ${[...slugs]}::text[]
    where id = ${old.id}`;
  return requireApiRoot(sql, old.id);
}

export async function requireApiRoot(sql: Sql, name: string): Promise<ApiRoot> {
  const root = pickApiRoot(await listApiRoots(sql), name);
  if (!root) throw noSuchApiRoot(name);
  return root;
}

/** Needs a transaction. The row lock keeps out a new collection, which the delete would cascade to. */
export async function deleteApiRoot(sql: Sql, name: string): Promise<ApiRoot> {
  await lock(sql, 'taxii api roots');
  const root = await requireApiRoot(sql, name);
  await sql`select from opentaxii_api_root where id = ${root.id} for update`;
  const [{ count }] = await sql<[{ count: number }]>`
    select count(*) from opentaxii_collection where api_root_id = ${root.id}`;
  if (count > 0) {
    throw new Refusal(
      'conflict',
      `The API root ${quote(root.title)} still has collections (${count}); delete them first`,
    );
  }
  await sql`delete from opentaxii_api_root where id = ${root.id}`;
  return root;
}

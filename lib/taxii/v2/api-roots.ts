import { lock } from '../../db/transaction.ts';
import { quote, Refusal } from '../../http/errors.ts';
import type { Sql } from '../../platform/db.ts';
import { slugify } from '../../text/words.ts';
import { asUuid } from '../uuid.ts';

export interface StoredApiRoot {
  id: string;
  title: string;
  description: string | null;
  default: boolean;
  is_public: boolean;
}

export interface ApiRoot extends StoredApiRoot {
  /** Null where the title gives none, or one that is reserved or another root's. */
  slug: string | null;
}

export type NewApiRoot = Omit<StoredApiRoot, 'id' | 'description'> &
  Partial<Pick<StoredApiRoot, 'id' | 'description'>>;

function slugOf(title: string): string | null {
  const slug = slugify(title);
  return !slug || slug === 'default' || asUuid(slug) ? null : slug;
}

/** OpenTAXII allows equal titles and several defaults. In the order of their ids, the first one wins. */
export function nameApiRoots(rootsById: readonly StoredApiRoot[]): ApiRoot[] {
  const defaultRoot = rootsById.find((root) => root.default);
  const taken = new Set<string | null>();
  return rootsById.map((root) => {
    const wanted = slugOf(root.title);
    const slug = taken.has(wanted) ? null : wanted;
    taken.add(wanted);
    const { id, title, description, is_public } = root;
    return { id, title, description, default: root === defaultRoot, is_public, slug };
  });
}

/** The path segment that discovery lists. */
export function listedName(root: ApiRoot): string {
  return root.default ? 'default' : (root.slug ?? root.id);
}

/** A root answers to its UUID, to its slug and, if it is the default, to `default`. */
export function pickApiRoot(roots: readonly ApiRoot[], name: string): ApiRoot | undefined {
  const wanted = name.toLowerCase();
  return roots.find((root) =>
    wanted === 'default' ? root.default : root.id === wanted || root.slug === wanted,
  );
}

export function noSuchApiRoot(name: string): Refusal {
  return new Refusal('not_found', `There is no API root ${quote(name)}`);
}

export async function listApiRoots(sql: Sql): Promise<ApiRoot[]> {
  return nameApiRoots(
    await sql<StoredApiRoot[]>`
      select id, title, description, "default", is_public from opentaxii_api_root order by id`,
  );
}

/** Needs a transaction. A new default root takes over from the old one. */
export async function createApiRoot(sql: Sql, root: NewApiRoot): Promise<ApiRoot> {
  await lock(sql, 'taxii api roots');
  const slug = slugOf(root.title);
  const id = root.id ?? crypto.randomUUID();
  const roots = await listApiRoots(sql);
  if (pickApiRoot(roots, id)) throw new Refusal('conflict', `An API root with the id ${id} already exists`);
  if (slug && pickApiRoot(roots, slug)) {
    throw new Refusal(
      'conflict',
      `Another API root is already served at /taxii2/${slug}/; choose another title`,
    );
  }
  if (root.default) await sql`update opentaxii_api_root set "default" = false where "default"`;
  const [stored] = await sql<[StoredApiRoot]>`
    insert into opentaxii_api_root (id, title, description, "default", is_public)
    values (${id}, ${root.title}, ${root.description ?? null}, ${root.default}, ${root.is_public})
    returning id, title, description, "default", is_public`;
  return { ...stored, slug };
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

import { quote, Refusal } from '../../core/refusal.ts';
import { isUniqueViolation } from '../../db/errors.ts';
import { sharedRead } from '../../db/shared-reads.ts';
import { isStorable } from '../../formats/input/fields.ts';
import type { Db, Fragment, Sql } from '../../platform/db.ts';
import type { TlpName } from '../tlp/levels.ts';
import { asUuid } from '../uuid.ts';
import { rootColumns } from './api-roots.ts';
import { type ApiRoot, nameApiRoots, noSuchApiRoot, pickApiRoot, type StoredApiRoot } from './root-names.ts';

export interface Collection {
  id: string;
  api_root_id: string;
  title: string;
  description: string | null;
  alias: string | null;
  is_public: boolean;
  is_public_write: boolean;
  /** Objects above this level are refused, and hidden from public readers. */
  max_tlp: TlpName | null;
  /** Invisible to callers without a right on it. */
  hidden: boolean;
}

export type CollectionChanges = Partial<Omit<Collection, 'id' | 'api_root_id'>>;

export type NewCollection = Pick<Collection, 'title' | 'is_public' | 'is_public_write'> &
  Partial<Pick<Collection, 'id' | 'description' | 'alias' | 'max_tlp' | 'hidden'>>;

function collectionColumns(sql: Sql): Fragment {
  return sql`id, api_root_id, title, description, alias, is_public, is_public_write, max_tlp, hidden is true as hidden`;
}

export function noSuchCollection(name: string): Refusal {
  return new Refusal('not_found', `There is no collection ${quote(name)} in this API root`);
}

export function listCollections(sql: Sql, rootId: string): Promise<Collection[]> {
  return sql<Collection[]>`
    select ${collectionColumns(sql)} from opentaxii_collection where api_root_id = ${rootId} order by id`;
}

export function listAllCollections(sql: Sql): Promise<Collection[]> {
  return sql<Collection[]>`
    select ${collectionColumns(sql)} from opentaxii_collection order by api_root_id, id`;
}

export async function requireCollection(sql: Sql, id: string): Promise<Collection> {
  const [collection] = await sql<Collection[]>`
    select ${collectionColumns(sql)} from opentaxii_collection where id = ${asUuid(id)}::uuid`;
  if (!collection) throw new Refusal('not_found', `No TAXII 2 collection has the id ${quote(id)}`);
  return collection;
}

/** Every root, since slugs follow from all their titles, with its collections of these names. */
const readNamed = sharedRead(
  (sql, asked: string[]) => {
    const names = [...new Set(asked)].filter(isStorable);
    return sql<(StoredApiRoot & { collections: Collection[] | null })[]>`
      select ${rootColumns(sql)}, (
        select json_agg(c) from (
          select ${collectionColumns(sql)} from opentaxii_collection where api_root_id = r.id
            and (id = any(${names.flatMap((name) => asUuid(name) ?? [])}::uuid[]) or alias = any(${names}::text[]))
        ) c
      ) as collections
      from opentaxii_api_root r order by r.id`;
  },
  (rows) => ({ roots: nameApiRoots(rows), collections: rows.flatMap((row) => row.collections ?? []) }),
);

/** Finds a root, and in it a collection by UUID or alias. */
export async function locateCollection(
  db: Db,
  rootName: string,
  name: string,
): Promise<{ root: ApiRoot | undefined; collection: Collection | undefined }> {
  const { roots, collections } = await readNamed(db, name);
  const [root, id] = [pickApiRoot(roots, rootName), asUuid(name)];
  const inRoot = collections.filter((each) => each.api_root_id === root?.id);
  return {
    root,
    collection: inRoot.find((each) => each.id === id) ?? inRoot.find((each) => each.alias === name),
  };
}

function aliasTaken(alias: string | null): Refusal {
  return new Refusal(
    'conflict',
    `The alias ${quote(alias ?? '')} is taken by another collection in this API root`,
  );
}

export async function createCollection(
  sql: Sql,
  rootId: string,
  collection: NewCollection,
): Promise<Collection> {
  const { id = crypto.randomUUID(), title, description = null, alias = null, hidden = false } = collection;
  const { max_tlp = collection.is_public ? 'clear' : null } = collection;
  // The lock makes a root that is being deleted count as gone.
  const [stored] = await sql<Collection[]>`
    insert into opentaxii_collection (
      id, api_root_id, title, description, alias, is_public, is_public_write, max_tlp, hidden)
    select ${id}::uuid, id, ${title}::text, ${description}::text, ${alias}::text,
      ${collection.is_public}::boolean, ${collection.is_public_write}::boolean, ${max_tlp}::text, ${hidden}::boolean
    from opentaxii_api_root where id = ${rootId} for key share
    returning ${collectionColumns(sql)}`.catch((error: { constraint_name?: string }) => {
    if (!isUniqueViolation(error)) throw error;
    throw error.constraint_name?.endsWith('_pkey')
      ? new Refusal('conflict', `A collection with the id ${id} already exists`)
      : aliasTaken(alias);
  });
  if (!stored) throw noSuchApiRoot(rootId);
  return stored;
}

/** Needs the collection's lock. Like a new one, a collection that becomes public starts at `clear`. */
export async function updateCollection(
  sql: Sql,
  id: string,
  changes: CollectionChanges,
): Promise<Collection> {
  const old = await requireCollection(sql, id);
  const opens = changes.is_public && !old.is_public;
  const collection: Collection = { ...old, max_tlp: old.max_tlp ?? (opens ? 'clear' : null), ...changes };
  const { title, description, alias, is_public, is_public_write, max_tlp, hidden } = collection;
  await sql`
    update opentaxii_collection
    set title = ${title}, description = ${description}, alias = ${alias}, is_public = ${is_public},
      is_public_write = ${is_public_write}, max_tlp = ${max_tlp}, hidden = ${hidden}
    where id = ${id}`.catch((error: unknown) => {
    throw isUniqueViolation(error) ? aliasTaken(alias) : error;
  });
  return collection;
}

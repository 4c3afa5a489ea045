import { quote, Refusal } from '../../core/refusal.ts';
import type { Fragment, Sql } from '../../platform/db.ts';
import { contains, orderBy, type Page, selectPage } from '../operations/lists.ts';
import type { StoredFile } from './download.ts';
import { mediaTypeOfName } from './download.ts';
import { nameOf, parentsOf } from './paths.ts';
import type { FileEntry, FolderQuery } from './schemas.ts';

/** An engagement has a tree of files, and so has each of its assets. */
export interface Tree {
  pentestId: number;
  assetId: number | null;
}

export interface NewFile {
  path: string;
  key: string;
  size: number;
  overwrite: boolean;
}

interface StoredEntry {
  path: string;
  size: number;
  /** Null for a folder. */
  key: string | null;
}

function inTree(sql: Sql, { pentestId, assetId }: Tree): Fragment {
  return sql`pentest_id = ${pentestId} and coalesce(asset_id, 0) = ${assetId ?? 0}`;
}

/** Paths sort by their bytes, and `0` follows `/`. */
function below(sql: Sql, folder: string): Fragment {
  return folder === '' ? sql`true` : sql`(path > ${`${folder}/`} and path < ${`${folder}0`})`;
}

function nameColumn(sql: Sql): Fragment {
  return sql`split_part(path, '/', -1)`;
}

function typeColumn(sql: Sql): Fragment {
  return sql`case when file_key is null then 'folder' else 'file' end`;
}

function entryColumns(sql: Sql): Fragment {
  return sql`${nameColumn(sql)} as name, path, ${typeColumn(sql)} as type, size, modified_at`;
}

function missing(path: string): Refusal {
  return new Refusal('not_found', `The path ${quote(path)} was not found`);
}

function entriesAt(sql: Sql, tree: Tree, paths: string[]): Promise<StoredEntry[]> {
  return sql<StoredEntry[]>`
    select path, size, file_key as key from tracker_files
    where ${inTree(sql, tree)} and path = any(${paths}::text[])`;
}

async function requireFolder(sql: Sql, tree: Tree, path: string): Promise<void> {
  if (path === '') return;
  const [entry] = await entriesAt(sql, tree, [path]);
  if (!entry) throw missing(path);
  if (entry.key) throw new Refusal('invalid', `${quote(path)} is a file, not a folder`);
}

export async function getFile(sql: Sql, tree: Tree, path: string): Promise<StoredFile> {
  const [entry] = await entriesAt(sql, tree, [path]);
  if (!entry) throw missing(path);
  if (!entry.key) throw new Refusal('invalid', `${quote(path)} is a folder, not a file`);
  return { key: entry.key, name: nameOf(path), size: entry.size, contentType: mediaTypeOfName(path) };
}

export async function listFolder(sql: Sql, tree: Tree, query: FolderQuery): Promise<Page<FileEntry>> {
  const { path = '', recursive, q, type, sort } = query;
  await requireFolder(sql, tree, path);
  const prefix = path && `${path}/`;
  return selectPage<FileEntry>(sql, query, {
    columns: entryColumns(sql),
    from: sql`tracker_files`,
    where: [
      inTree(sql, tree),
      below(sql, path),
      !recursive && sql`strpos(substr(path, length(${prefix}::text) + 1), '/') = 0`,
      q && contains(sql, q, [sql`${nameColumn(sql)} collate "default"`]),
      type && sql`${typeColumn(sql)} = ${type}`,
    ],
    order: orderBy(sql, sort, {
      type: [sql`file_key is not null`, sql`lower(path)`, sql`path`],
      name: [sql`lower(${nameColumn(sql)})`, sql`path`],
      path: [sql`path`],
      size: [sql`size`, sql`path`],
      modified_at: [sql`modified_at`, sql`path`],
    }),
  });
}

/** What a folder holds at any depth, each folder before its contents. */
export async function listContents(
  sql: Sql,
  tree: Tree,
  path: string,
  limit: number,
): Promise<StoredEntry[]> {
  await requireFolder(sql, tree, path);
  return sql<StoredEntry[]>`
    select path, size, file_key as key from tracker_files
    where ${inTree(sql, tree)} and ${below(sql, path)} order by path limit ${limit}`;
}

/** Makes the folders above a path, and returns what is at the path now. */
async function createParents(sql: Sql, tree: Tree, path: string): Promise<StoredEntry | undefined> {
  const parents = parentsOf(path);
  const entries = await entriesAt(sql, tree, [...parents, path]);
  const obstacle = entries.find((entry) => entry.key && entry.path !== path);
  if (obstacle) throw new Refusal('conflict', `${quote(obstacle.path)} is a file, not a folder`);
  await sql`
    insert into tracker_files (pentest_id, asset_id, path)
    select ${tree.pentestId}, ${tree.assetId}, unnest(${parents}::text[]) on conflict do nothing`;
  return entries.find((entry) => entry.path === path);
}

async function putEntry(sql: Sql, tree: Tree, { path, size, key }: StoredEntry): Promise<FileEntry> {
  const [entry] = await sql<[FileEntry]>`
    insert into tracker_files (pentest_id, asset_id, path, size, file_key)
    values (${tree.pentestId}, ${tree.assetId}, ${path}, ${size}, ${key})
    on conflict (pentest_id, coalesce(asset_id, 0), path) do update
      set size = excluded.size, file_key = excluded.file_key, modified_at = now()
    returning ${entryColumns(sql)}`;
  return entry;
}

export async function createFolder(sql: Sql, tree: Tree, path: string): Promise<FileEntry> {
  if (await createParents(sql, tree, path)) throw new Refusal('conflict', `${quote(path)} already exists`);
  return putEntry(sql, tree, { path, size: 0, key: null });
}

export async function saveFile(sql: Sql, tree: Tree, file: NewFile): Promise<FileEntry> {
  const taken = await createParents(sql, tree, file.path);
  if (taken && !taken.key) throw new Refusal('conflict', `${quote(file.path)} is a folder, not a file`);
  if (taken && !file.overwrite)
    throw new Refusal('conflict', `${quote(file.path)} already exists; set overwrite to replace it`);
  return putEntry(sql, tree, file);
}

export async function deletePath(sql: Sql, tree: Tree, path: string): Promise<void> {
  const { count } = await sql`
    delete from tracker_files where ${inTree(sql, tree)} and (path = ${path} or ${below(sql, path)})`;
  if (count === 0) throw missing(path);
}

import { quote, Refusal, tooLarge } from '../../core/refusal.ts';
import type { Fragment, Sql } from '../../platform/db.ts';
import { requireMatch } from '../operations/etag.ts';
import { contains, orderBy, type Page, selectPage } from '../operations/lists.ts';
import type { StoredFile } from './download.ts';
import { mediaTypeOfName } from './download.ts';
import { nameOf, parentsOf, pathProblem } from './paths.ts';
import type { FileEntry, FolderQuery, Move } from './schemas.ts';

/** The most that a folder may hold to be zipped or revealed. */
const MAX_FOLDER_ENTRIES = 5000;
const MAX_FOLDER_BYTES = 1024 ** 3;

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

/** Its `path` is relative to the folder. */
export interface FolderContent extends StoredEntry {
  modified_at: string;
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
export async function listContents(sql: Sql, tree: Tree, folder: string): Promise<FolderContent[]> {
  await requireFolder(sql, tree, folder);
  const entries = await sql<FolderContent[]>`
    select path, size, file_key as key, modified_at from tracker_files
    where ${inTree(sql, tree)} and ${below(sql, folder)} order by path limit ${MAX_FOLDER_ENTRIES + 1}`;
  if (entries.length > MAX_FOLDER_ENTRIES)
    throw new Refusal('too_large', `The folder holds more than ${MAX_FOLDER_ENTRIES} files and folders`);
  if (entries.reduce((sum, { size }) => sum + size, 0) > MAX_FOLDER_BYTES)
    throw tooLarge('The folder', { bytes: MAX_FOLDER_BYTES });
  const prefix = folder && `${folder}/`;
  return entries.map((entry) => ({ ...entry, path: entry.path.slice(prefix.length) }));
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

/** Makes the folders above a file's path, and refuses if it would replace something unasked. */
async function makeRoom(sql: Sql, tree: Tree, path: string, overwrite: boolean): Promise<void> {
  const taken = await createParents(sql, tree, path);
  if (taken && !taken.key) throw new Refusal('conflict', `${quote(path)} is a folder, not a file`);
  if (taken && !overwrite)
    throw new Refusal('conflict', `${quote(path)} already exists; set overwrite to replace it`);
}

export async function saveFile(sql: Sql, tree: Tree, file: NewFile): Promise<FileEntry> {
  await makeRoom(sql, tree, file.path, file.overwrite);
  return putEntry(sql, tree, file);
}

/** Checks `If-Match` and `If-None-Match: *`. Each content has a key of its own, so the key is the version. */
export async function requireExpected(sql: Sql, tree: Tree, path: string, request: Request): Promise<void> {
  const [entry] = await entriesAt(sql, tree, [path]);
  if (entry && request.headers.get('If-None-Match') === '*')
    throw new Refusal('precondition_failed', `${quote(path)} already exists`);
  if (entry) requireMatch(request, quote(path), { key: entry.key });
  else if (request.headers.has('If-Match'))
    throw new Refusal('precondition_failed', `${quote(path)} has been deleted or moved since it was read`);
}

/** Folders are never merged or replaced. */
async function makeRoomForFolder(sql: Sql, tree: Tree, { path, new_path }: Move): Promise<void> {
  if (await createParents(sql, tree, new_path))
    throw new Refusal('conflict', `${quote(new_path)} already exists`);
  const inside = sql`select path from tracker_files where ${inTree(sql, tree)} and ${below(sql, path)}`;
  const longestAndDeepest = await sql<{ path: string }[]>`
    (${inside} order by octet_length(path) desc limit 1)
    union (${inside} order by cardinality(string_to_array(path, '/')) desc limit 1)`;
  for (const entry of longestAndDeepest) {
    const problem = pathProblem(new_path + entry.path.slice(path.length));
    if (problem) throw new Refusal('invalid', `The new path of ${quote(entry.path)} ${problem}`);
  }
}

export async function movePath(sql: Sql, tree: Tree, move: Move): Promise<FileEntry> {
  const { path, new_path, overwrite = false } = move;
  const [source] = await entriesAt(sql, tree, [path]);
  if (!source) throw missing(path);
  if (new_path.startsWith(`${path}/`))
    throw new Refusal('invalid', `${quote(path)} cannot be moved into itself`);
  if (new_path !== path) {
    await (source.key ? makeRoom(sql, tree, new_path, overwrite) : makeRoomForFolder(sql, tree, move));
    await sql`delete from tracker_files where ${inTree(sql, tree)} and path = ${new_path}`;
    await sql`
      update tracker_files set path = ${new_path}::text || substr(path, length(${path}::text) + 1)
      where ${inTree(sql, tree)} and (path = ${path} or ${below(sql, path)})`;
  }
  const [entry] = await sql<[FileEntry]>`
    select ${entryColumns(sql)} from tracker_files where ${inTree(sql, tree)} and path = ${new_path}`;
  return entry;
}

export async function deletePath(sql: Sql, tree: Tree, path: string): Promise<void> {
  const { count } = await sql`
    delete from tracker_files where ${inTree(sql, tree)} and (path = ${path} or ${below(sql, path)})`;
  if (count === 0) throw missing(path);
}

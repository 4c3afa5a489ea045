import { Zip, ZipPassThrough } from 'fflate';
import type { Sql } from '../../platform/db.ts';
import type { FileStore } from '../../platform/file-store.ts';
import { attachmentHeaders, chunksOf, streamOf } from './download.ts';
import { nameOf } from './paths.ts';
import { type FolderContent, listContents, type Tree } from './service.ts';

export const ZIP_TYPE = 'application/zip';

/** Marked as made on Unix, or `unzip` would read the names in a DOS code page. */
const UNIX = 3;
const FILE_MODE = 0o100644;
const FOLDER_MODE = 0o040755;

// Nothing is compressed: fflate would keep each file's compressor in memory until the end.
async function* zipChunks(
  files: FileStore,
  top: string,
  entries: FolderContent[],
): AsyncGenerator<Uint8Array, void> {
  const ready: Uint8Array[] = [];
  const zip = new Zip((error, chunk) => {
    if (error) throw error;
    if (chunk.length > 0) ready.push(chunk);
  });
  for (const { path, key, modified_at } of entries) {
    const entry = new ZipPassThrough(`${top}/${path}${key ? '' : '/'}`);
    const attrs = (key ? FILE_MODE : FOLDER_MODE) << 16;
    zip.add(Object.assign(entry, { os: UNIX, attrs, mtime: modified_at }));
    for await (const chunk of key ? chunksOf(files, { key, name: path }) : []) {
      entry.push(chunk);
      yield* ready.splice(0);
    }
    entry.push(new Uint8Array(), true);
  }
  zip.end();
  yield* ready;
}

/** A folder with all that it holds, read only as fast as the client takes it. */
export async function zipResponse(sql: Sql, files: FileStore, tree: Tree, folder: string): Promise<Response> {
  const name = nameOf(folder) || 'files';
  const body = await streamOf(zipChunks(files, name, await listContents(sql, tree, folder)));
  return new Response(body, { headers: attachmentHeaders(`${name}.zip`, ZIP_TYPE) });
}

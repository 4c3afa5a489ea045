import { Refusal } from '../../core/refusal.ts';
import type { Sql } from '../../platform/db.ts';
import type { FileStore } from '../../platform/file-store.ts';
import { attachmentHeaders, chunksOf, type StoredFile, streamOf } from './download.ts';

// Each piece of a task has its own file, so that storing one never rewrites the earlier ones.

export async function outputKeys(sql: Sql, taskId: number): Promise<string[]> {
  const rows = await sql<{ file_key: string }[]>`
    select file_key from tracker_scan_outputs where task_id = ${taskId} order by id`;
  return rows.map(({ file_key }) => file_key);
}

export async function* outputChunks(files: FileStore, keys: string[]): AsyncGenerator<Uint8Array, void> {
  for (const key of keys) yield* chunksOf(files, { key, name: "the task's output" });
}

/** All that a task's tool has written so far, as one download. */
export async function outputResponse(
  sql: Sql,
  files: FileStore,
  taskId: number,
  { name, contentType }: Pick<StoredFile, 'name' | 'contentType'>,
): Promise<Response> {
  // One statement, so that size and keys agree while a running task adds to both.
  const [output] = await sql<{ size: number; keys: string[] }[]>`
    select output_size as size, array(
      select file_key from tracker_scan_outputs where task_id = t.id order by id) as keys
    from tracker_scan_tasks t where id = ${taskId}`;
  if (!output?.keys.length) throw new Refusal('not_found', `Task ${taskId} has no output`);

  return new Response(await streamOf(outputChunks(files, output.keys)), {
    headers: { ...attachmentHeaders(name, contentType), 'Content-Length': String(output.size) },
  });
}

import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex } from '@noble/hashes/utils.js';
import { Refusal } from '../../core/refusal.ts';
import { webStreamOf } from '../../core/streams.ts';
import { createYielder } from '../../core/time-slices.ts';
import type { Fragment, Sql } from '../../platform/db.ts';
import type { FileStore } from '../../platform/file-store.ts';
import { BYTES_TYPE, fileResponse } from '../files/download.ts';
import { outputResponse } from '../files/scan-outputs.ts';
import type { Preparation } from '../operations/definition.ts';
import { contains, orderBy, type Page, selectPage } from '../operations/lists.ts';
import { found } from '../operations/resources.ts';
import type { ReportUpload } from './read/upload.ts';
import type { ImportQuery, KeptImport } from './schemas.ts';

/** A file is hashed in pieces, because `crypto.subtle` needs it whole. */
const PIECE_BYTES = 256 * 1024;

export interface StagedOriginal extends Pick<KeptImport, 'format' | 'name' | 'size' | 'sha256'> {
  file_key: string;
}

export function importColumns(sql: Sql): Fragment {
  return sql`
    id, pentest_id, format, name, size, sha256, created_by, created_at, task_id, result -> 'hosts' as hosts,
    result -> 'created' as created, result -> 'updated' as updated, result -> 'occurrences' as occurrences,
    result -> 'warnings' as warnings`;
}

export type Sha256 = ReturnType<typeof sha256.create>;

export async function addToHash(hash: Sha256, bytes: Uint8Array): Promise<Sha256> {
  const yieldIfDue = createYielder();
  for (let at = 0; at < bytes.length; at += PIECE_BYTES) {
    hash.update(bytes.subarray(at, at + PIECE_BYTES));
    await yieldIfDue();
  }
  return hash;
}

export async function stageOriginal(
  { sent, name }: ReportUpload,
  format: string,
  stageFile: Preparation['stageFile'],
): Promise<StagedOriginal> {
  const hash = sha256.create();
  let size = 0;
  async function* hashed(): AsyncGenerator<Uint8Array> {
    const yieldIfDue = createYielder();
    for await (const chunk of sent.read()) {
      await addToHash(hash, chunk);
      size += chunk.length;
      yield chunk;
      await yieldIfDue();
    }
  }
  const file_key = await stageFile({
    stream: () => webStreamOf(hashed()) as ReadableStream<Uint8Array<ArrayBuffer>>,
  });
  return { format, name: name ?? null, size, sha256: bytesToHex(hash.digest()), file_key };
}

/** The same file is kept once; no row refers to a second copy, so that is discarded. */
export async function keepOriginal(
  sql: Sql,
  pentestId: number,
  importer: string,
  original: StagedOriginal,
): Promise<KeptImport> {
  const [kept] = await sql<[KeptImport]>`
    insert into tracker_imports as kept ${sql({ ...original, pentest_id: pentestId, created_by: importer })}
    on conflict (pentest_id, sha256, format) where file_key is not null do update set name = coalesce(kept.name, excluded.name)
    returning ${importColumns(sql)}`;
  return kept;
}

/** The task holds the files, and all of its runs are one import. Gives its id. */
export async function keepScanOutput(
  sql: Sql,
  pentestId: number,
  importer: string,
  taskId: number,
  output: Omit<StagedOriginal, 'file_key'>,
): Promise<number> {
  const [{ id }] = await sql<[{ id: number }]>`
    insert into tracker_imports ${sql({ ...output, pentest_id: pentestId, created_by: importer, task_id: taskId })}
    on conflict (task_id) do update set size = excluded.size, sha256 = excluded.sha256 returning id`;
  return id;
}

export function listImports(sql: Sql, pentestId: number, query: ImportQuery): Promise<Page<KeptImport>> {
  const { q, format, origin, created_by } = query;
  return selectPage(sql, query, {
    columns: importColumns(sql),
    from: sql`tracker_imports`,
    where: [
      sql`pentest_id = ${pentestId}`,
      format && sql`format = any(${format}::text[])`,
      origin && sql`(file_key is null) = ${origin === 'scan'}`,
      created_by && sql`lower(created_by) = any(${created_by}::text[])`,
      q && contains(sql, q, [sql`name`, sql`format`, sql`created_by`, sql`sha256`]),
    ],
    order: orderBy(sql, query.sort, {
      created_at: [sql`id`],
      id: [sql`id`],
      name: [sql`lower(name)`, sql`id`],
      format: [sql`format`, sql`id`],
      size: [sql`size`, sql`id`],
    }),
  });
}

export async function originalResponse(sql: Sql, files: FileStore, id: number): Promise<Response> {
  const rows = await sql<{ key: string | null; task_id: number | null; name: string; size: number }[]>`
    select file_key as key, task_id, coalesce(name, format || '-' || id) as name, size
    from tracker_imports where id = ${id}`;
  const { key, task_id, name, size } = found(rows, 'import', id);
  if (key) return fileResponse(files, { key, name, size, contentType: BYTES_TYPE });
  if (task_id && size > 0) return outputResponse(sql, files, task_id, { name, contentType: BYTES_TYPE });
  throw new Refusal('not_found', `Import ${id} has no file: its scan printed nothing, or was deleted`);
}

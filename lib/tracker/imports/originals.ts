import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex } from '@noble/hashes/utils.js';
import { Refusal } from '../../http/errors.ts';
import { createBreather } from '../../http/turns.ts';
import type { Fragment, Sql } from '../../platform/db.ts';
import { BYTES_TYPE, type StoredFile } from '../files/download.ts';
import type { Preparation } from '../operations/definition.ts';
import { contains, orderBy, type Page, selectPage } from '../operations/lists.ts';
import { found } from '../operations/resources.ts';
import type { ImportQuery, KeptImport } from './schemas.ts';
import { inPieces } from './unpacking.ts';
import type { ReportUpload } from './upload.ts';

/** A file is hashed and stored in pieces, because a `Blob` and `crypto.subtle` would each copy it whole. */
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

export async function sha256Of(parts: Uint8Array[]): Promise<string> {
  const hash = sha256.create();
  const breathe = createBreather();
  for (const part of parts)
    for (let at = 0; at < part.length; at += PIECE_BYTES) {
      hash.update(part.subarray(at, at + PIECE_BYTES));
      await breathe();
    }
  return bytesToHex(hash.digest());
}

export async function stageOriginal(
  { bytes, name }: ReportUpload,
  format: string,
  stageFile: Preparation['stageFile'],
): Promise<StagedOriginal> {
  const file_key = await stageFile({ stream: () => inPieces(bytes, PIECE_BYTES) });
  return { format, name: name ?? null, size: bytes.length, sha256: await sha256Of([bytes]), file_key };
}

/** The same file is kept once; its second copy stays loose and is discarded. */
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

/** The task holds the file. One that runs again stays the same import. Gives its id. */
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

export async function getOriginalFile(sql: Sql, id: number): Promise<StoredFile> {
  const rows = await sql<{ key: string | null; name: string; size: number }[]>`
    select coalesce(file_key, (select file_key from tracker_scan_tasks t where t.id = task_id)) as key,
      coalesce(name, format || '-' || id) as name, size
    from tracker_imports where id = ${id}`;
  const { key, ...file } = found(rows, 'import', id);
  if (!key)
    throw new Refusal('not_found', `Import ${id} has no file: its scan printed nothing, or was deleted`);
  return { ...file, key, contentType: BYTES_TYPE };
}

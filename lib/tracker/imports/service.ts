import { bytesToHex } from '@noble/hashes/utils.js';
import type { Sql } from '../../platform/db.ts';
import { readReport } from './formats.ts';
import type { Report } from './report.ts';
import type { ImportResult } from './schemas.ts';
import type { ReportUpload } from './upload.ts';
import { writeReport } from './writer.ts';

export interface PreparedImport {
  report: Report;
  original: { format: string; name: string | null; size: number; sha256: string; file_key: string };
}

/** Parses a report and stores its original, before any transaction begins. */
export async function prepareImport(
  upload: ReportUpload,
  stageFile: (content: Blob) => Promise<string>,
): Promise<PreparedImport> {
  const { format, report } = await readReport(upload.bytes, upload.format);
  const sha256 = bytesToHex(new Uint8Array(await crypto.subtle.digest('SHA-256', upload.bytes)));
  const file_key = await stageFile(new Blob([upload.bytes]));
  return {
    report,
    original: { format, name: upload.name ?? null, size: upload.bytes.length, sha256, file_key },
  };
}

export async function storeImport(
  sql: Sql,
  pentestId: number,
  importer: string,
  { report, original }: PreparedImport,
): Promise<ImportResult> {
  // The same file is kept once; its second copy stays loose and is discarded.
  await sql`
    insert into tracker_imports ${sql({ ...original, pentest_id: pentestId, created_by: importer })}
    on conflict do nothing`;
  return {
    format: original.format,
    ...(await writeReport(sql, pentestId, original.format, report, importer)),
  };
}

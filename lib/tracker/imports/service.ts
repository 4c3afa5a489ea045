import type { Sql } from '../../platform/db.ts';
import type { Author } from '../findings/author.ts';
import type { Preparation } from '../operations/definition.ts';
import { proveClosedPorts } from '../retests/closed-ports.ts';
import { keepOriginal, type StagedOriginal, stageOriginal } from './originals.ts';
import { readReport } from './read/formats.ts';
import type { ReportUpload } from './read/upload.ts';
import type { ScannerReport } from './scanner-report.ts';
import type { ImportResult, KeptImport } from './schemas.ts';
import { recordReportCoverage } from './write/coverage.ts';
import { writeReport } from './write/index.ts';

export interface PreparedImport {
  report: ScannerReport;
  original: StagedOriginal;
}

/** Parses a report and stores its original, before any transaction begins. */
export async function prepareImport(
  upload: ReportUpload,
  stageFile: Preparation['stageFile'],
): Promise<PreparedImport> {
  const { format, report } = await readReport(upload.unpacked, upload.format, upload.charset, upload.memory);
  return { report, original: await stageOriginal(upload, format, stageFile) };
}

export async function storeImport(
  sql: Sql,
  pentestId: number,
  author: Author,
  { report, original }: PreparedImport,
): Promise<{ kept: KeptImport; result: ImportResult }> {
  const kept = await keepOriginal(sql, pentestId, author.username, original);
  const origin = { pentestId, importId: kept.id, source: original.format, author };
  await recordReportCoverage(sql, origin, report);
  const result = await writeReport(sql, origin, report);
  await proveClosedPorts(sql, pentestId);
  return { kept, result };
}

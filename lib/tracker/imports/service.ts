import type { Sql } from '../../platform/db.ts';
import { recordReportCoverage } from '../scans/coverage/from-report.ts';
import { readReport } from './formats.ts';
import { keepOriginal, type StagedOriginal, stageOriginal } from './originals.ts';
import type { Report } from './report.ts';
import type { ImportResult } from './schemas.ts';
import type { ReportUpload } from './upload.ts';
import { writeReport } from './writer.ts';

export interface PreparedImport {
  report: Report;
  original: StagedOriginal;
}

/** Parses a report and stores its original, before any transaction begins. */
export async function prepareImport(
  upload: ReportUpload,
  stageFile: (content: Blob) => Promise<string>,
): Promise<PreparedImport> {
  const { format, report } = await readReport(upload.unpacked ?? upload.bytes, upload.format);
  return { report, original: await stageOriginal(upload, format, stageFile) };
}

export async function storeImport(
  sql: Sql,
  pentestId: number,
  importer: string,
  { report, original }: PreparedImport,
): Promise<ImportResult> {
  await keepOriginal(sql, pentestId, importer, original);
  await recordReportCoverage(sql, pentestId, report);
  return {
    format: original.format,
    ...(await writeReport(sql, pentestId, original.format, report, importer)),
  };
}

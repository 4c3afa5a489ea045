import { createYielder } from '../../../core/time-slices.ts';
import type { Sql } from '../../../platform/db.ts';
import {
  type SpreadsheetFile,
  type SpreadsheetFormat,
  writeSpreadsheet,
} from '../../findings/excel/spreadsheet.ts';
import type { Pentest } from '../../operations/pentest.ts';
import type { Draft } from '../draft.ts';
import type { Words } from '../words/words.ts';
import { remediationColumns } from './columns.ts';
import { type RemediationRow, readRemediationRows } from './rows.ts';

/** Small, so that other requests are served between batches. */
const BATCH_ROWS = 100;

async function* batchesOf(rows: RemediationRow[]): AsyncGenerator<RemediationRow[]> {
  const pause = createYielder();
  for (let start = 0; start < rows.length; start += BATCH_ROWS) {
    yield rows.slice(start, start + BATCH_ROWS);
    await pause();
  }
}

/** The client's list in each format, from one reading. */
export async function remediationFiles(
  sql: Sql,
  pentest: Pentest,
  words: Words,
  formats: SpreadsheetFormat[],
): Promise<SpreadsheetFile[]> {
  const rows = await readRemediationRows(sql, pentest.id);
  const isRetest = rows.some(({ retest_result }) => retest_result) || pentest.retest_of !== null;
  const sheet = {
    fileName: `${pentest.code}-remediation`,
    sheetName: words.say('remediation.sheet'),
    columns: remediationColumns(words, isRetest),
  };
  const files: SpreadsheetFile[] = [];
  for (const format of formats)
    files.push(await writeSpreadsheet(format, { ...sheet, batches: batchesOf(rows) }));
  return files;
}

/** The two files that go with a report. The rows are read anew, because the report's limits may cut a draft. */
export function remediationOf(sql: Sql, { content, template }: Draft): Promise<SpreadsheetFile[]> {
  return remediationFiles(sql, content.pentest, template.words, ['xlsx', 'csv']);
}

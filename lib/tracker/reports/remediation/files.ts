import {
  type SpreadsheetFile,
  type SpreadsheetFormat,
  writeSpreadsheet,
} from '../../findings/excel/spreadsheet.ts';
import type { ReportCall } from '../content/read.ts';
import type { TemplateSummary } from '../word/template-file.ts';
import { Words } from '../words/words.ts';
import { remediationColumns } from './columns.ts';
import { readRemediationRows } from './rows.ts';

/** The client's list in each format, from one reading. */
export async function remediationFiles(
  call: ReportCall,
  { ownWords }: TemplateSummary,
  formats: SpreadsheetFormat[],
): Promise<SpreadsheetFile[]> {
  const { pentest, request } = call;
  const words = new Words(ownWords);
  const rows = await readRemediationRows(call);
  const isRetest = rows.some(({ retest_result }) => retest_result) || pentest.retest_of !== null;
  const sheet = {
    fileName: `${pentest.code}-remediation`,
    sheetName: words.say('remediation.sheet'),
    columns: remediationColumns(words, isRetest),
  };
  const files: SpreadsheetFile[] = [];
  for (const format of formats)
    files.push(await writeSpreadsheet(format, { ...sheet, batches: [rows], signal: request.signal }));
  return files;
}

import { CSV_TYPE } from '../../findings/excel/csv.ts';
import {
  type SpreadsheetFile,
  type SpreadsheetFormat,
  spreadsheetResponse,
} from '../../findings/excel/spreadsheet.ts';
import { XLSX_TYPE } from '../../findings/excel/workbook.ts';
import { operation } from '../../operations/definition.ts';
import type { ReportCall } from '../content/read.ts';
import { offload } from '../tasks.ts';
import { loadTemplate } from '../templates/choice.ts';
import { remediationFiles } from './files.ts';

async function download(call: ReportCall, format: SpreadsheetFormat): Promise<Response> {
  const template = await offload(call, 'summarizeTemplate', await loadTemplate(call));
  const [file] = await remediationFiles(call, template, [format]);
  return spreadsheetResponse(file as SpreadsheetFile);
}

export const remediationOperations = [
  operation({
    route: 'GET /pentests/{pentest_id}/remediation.xlsx',
    summary: "Download the client's remediation list for Excel",
    role: 'viewer',
    download: XLSX_TYPE,
    heavy: true,
    handle: (call) => download(call, 'xlsx'),
  }),
  operation({
    route: 'GET /pentests/{pentest_id}/remediation.csv',
    summary: "Download the client's remediation list as CSV",
    role: 'viewer',
    download: CSV_TYPE,
    heavy: true,
    handle: (call) => download(call, 'csv'),
  }),
];

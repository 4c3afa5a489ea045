import { attachmentHeaders } from '../../files/download.ts';
import { CSV_TYPE, writeCsv } from './csv.ts';
import type { SheetColumn } from './sheet.ts';
import { writeWorkbook, XLSX_TYPE } from './workbook.ts';

export type SpreadsheetFormat = 'xlsx' | 'csv';

export interface Spreadsheet<Row> {
  /** Without its extension. */
  fileName: string;
  sheetName: string;
  columns: SheetColumn<Row>[];
  batches: AsyncIterable<Row[]>;
}

export interface SpreadsheetFile {
  format: SpreadsheetFormat;
  name: string;
  contentType: string;
  content: Blob;
}

export async function writeSpreadsheet<Row>(
  format: SpreadsheetFormat,
  { fileName, sheetName, columns, batches }: Spreadsheet<Row>,
): Promise<SpreadsheetFile> {
  const [contentType, content] =
    format === 'csv'
      ? [`${CSV_TYPE}; charset=utf-8`, await writeCsv(columns, batches)]
      : [XLSX_TYPE, await writeWorkbook(sheetName, columns, batches)];
  return { format, name: `${fileName}.${format}`, contentType, content };
}

export function spreadsheetResponse({ name, contentType, content }: SpreadsheetFile): Response {
  return new Response(content, { headers: attachmentHeaders(name, contentType) });
}

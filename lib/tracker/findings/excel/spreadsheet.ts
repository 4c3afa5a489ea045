import { attachmentHeaders } from '../../files/download.ts';
import { CSV_TYPE, writeCsv } from './csv.ts';
import type { SheetColumn, SheetRows } from './sheet.ts';
import { writeWorkbook, XLSX_TYPE } from './workbook.ts';

export type SpreadsheetFormat = 'xlsx' | 'csv';

export interface Spreadsheet<Row> extends SheetRows<Row> {
  /** Without its extension. */
  fileName: string;
  sheetName: string;
  columns: SheetColumn<Row>[];
}

export interface SpreadsheetFile {
  format: SpreadsheetFormat;
  name: string;
  contentType: string;
  content: Blob;
}

export async function writeSpreadsheet<Row>(
  format: SpreadsheetFormat,
  { fileName, sheetName, columns, ...rows }: Spreadsheet<Row>,
): Promise<SpreadsheetFile> {
  const [contentType, content] =
    format === 'csv'
      ? [`${CSV_TYPE}; charset=utf-8`, await writeCsv(columns, rows)]
      : [XLSX_TYPE, await writeWorkbook(sheetName, columns, rows)];
  return { format, name: `${fileName}.${format}`, contentType, content };
}

export function spreadsheetResponse({ name, contentType, content }: SpreadsheetFile): Response {
  return new Response(content, { headers: attachmentHeaders(name, contentType) });
}

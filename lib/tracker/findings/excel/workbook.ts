import { Zip, ZipDeflate } from 'fflate';
import { escapeAttribute, escapeText } from '../../../formats/xml/characters.ts';
import {
  chunksOf,
  columnLetter,
  rowXml,
  type SheetColumn,
  type SheetRows,
  sheetEnd,
  sheetStart,
} from './sheet.ts';
import { SPREADSHEET_NAMESPACE, stylesXml } from './styles.ts';

// Our own XML over fflate, because it measured better than a library: in a trial it wrote 10,000 rows in
// 0.3 s, while write-excel-file 4.1.1, bundled portably, failed at that size because it needs a Worker.

const SPREADSHEET_TYPE = 'application/vnd.openxmlformats-officedocument.spreadsheetml';
export const XLSX_TYPE = `${SPREADSHEET_TYPE}.sheet`;

const DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n';
const PACKAGE = 'http://schemas.openxmlformats.org/package/2006';
const RELATIONS = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';

const CONTENT_TYPES = `<Types xmlns="${PACKAGE}/content-types">
<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
<Default Extension="xml" ContentType="application/xml"/>
<Override PartName="/xl/workbook.xml" ContentType="${XLSX_TYPE}.main+xml"/>
<Override PartName="/xl/styles.xml" ContentType="${SPREADSHEET_TYPE}.styles+xml"/>
<Override PartName="/xl/worksheets/sheet1.xml" ContentType="${SPREADSHEET_TYPE}.worksheet+xml"/>
</Types>`;

function relationsXml(targetsByType: Record<string, string>): string {
  const relations = Object.entries(targetsByType).map(
    ([type, target], at) =>
      `<Relationship Id="rId${at + 1}" Type="${RELATIONS}/${type}" Target="${target}"/>`,
  );
  return `<Relationships xmlns="${PACKAGE}/relationships">${relations.join('')}</Relationships>`;
}

/** Excel refuses a workbook whose sheet has a longer name, or one of these characters in it. */
function validSheetName(name: string): string {
  const cut = name.slice(0, 31).replace(/[\\/?*:[\]\p{Cc}\p{Surrogate}]/gu, ' ');
  return cut.replace(/^[ ']+|[ ']+$/g, '') || 'Sheet1';
}

/** Sorting from a filter needs the hidden name of the filtered range. */
function workbookXml(sheetName: string, lastColumn: string, lastRow: number): string {
  const range = `'${escapeText(sheetName.replaceAll("'", "''"))}'!$A$1:$${lastColumn}$${lastRow}`;
  return `<workbook xmlns="${SPREADSHEET_NAMESPACE}" xmlns:r="${RELATIONS}">
<bookViews><workbookView/></bookViews>
<sheets><sheet name="${escapeAttribute(sheetName)}" sheetId="1" r:id="rId1"/></sheets>
<definedNames><definedName name="_xlnm._FilterDatabase" localSheetId="0" hidden="1">${range}</definedName></definedNames>
</workbook>`;
}

/** A workbook of one sheet. Rows are compressed as they arrive, so the XML is never held whole. */
export async function writeWorkbook<Row>(
  sheetName: string,
  columns: SheetColumn<Row>[],
  rows: SheetRows<Row>,
): Promise<Blob> {
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  const zip = new Zip((error, chunk) => {
    if (error) throw error;
    chunks.push(chunk as Uint8Array<ArrayBuffer>);
  });
  const encoder = new TextEncoder();
  function addPart(path: string, xml: string, isWhole = true): ZipDeflate {
    const part = new ZipDeflate(path, { level: 3 });
    zip.add(part);
    part.push(encoder.encode(DECLARATION + xml), isWhole);
    return part;
  }

  addPart('[Content_Types].xml', CONTENT_TYPES);
  addPart('_rels/.rels', relationsXml({ officeDocument: 'xl/workbook.xml' }));
  addPart(
    'xl/_rels/workbook.xml.rels',
    relationsXml({ worksheet: 'worksheets/sheet1.xml', styles: 'styles.xml' }),
  );
  addPart('xl/styles.xml', stylesXml());

  const sheet = addPart('xl/worksheets/sheet1.xml', sheetStart(columns), false);
  let lastRow = 1;
  for await (const chunk of chunksOf(rows, (row) => rowXml(columns, row, ++lastRow)))
    sheet.push(encoder.encode(chunk));
  const lastColumn = columnLetter(columns.length - 1);
  sheet.push(encoder.encode(sheetEnd(lastColumn, lastRow)), true);

  addPart('xl/workbook.xml', workbookXml(validSheetName(sheetName), lastColumn, lastRow));
  zip.end();
  return new Blob(chunks);
}

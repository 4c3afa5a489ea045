import { createYielder } from '../../../core/time-slices.ts';
import { escapeText } from '../../../formats/xml/characters.ts';
import { SPREADSHEET_NAMESPACE, type Style, styleIndex } from './styles.ts';

/** Excel refuses a workbook with a longer cell. */
export const MAX_CELL_LENGTH = 32_767;
const CUT_MARK = '… [cut to fit the cell]';

/** Left to itself, Excel makes a row with a long description taller than the screen. */
const MAX_SHOWN_LINES = 8;
const LINE_POINTS = 15;

const DAY_MS = 86_400_000;
const UNIX_EPOCH_IN_EXCEL_DAYS = 25_569;

export type CellValue = string | number | Date | null;

export interface SheetColumn<Row> {
  title: string;
  /** In characters. */
  width: number;
  value(row: Row): CellValue;
  style?(row: Row): Style;
}

export interface SheetRows<Row> {
  batches: AsyncIterable<Row[]> | Iterable<Row[]>;
  /** The writing stops when it aborts. */
  signal: AbortSignal;
}

const CHUNK_LENGTH = 131_072;

/** The rows as text, in chunks between which other requests are served. */
export async function* chunksOf<Row>(
  { batches, signal }: SheetRows<Row>,
  textOf: (row: Row) => string,
): AsyncGenerator<string> {
  const pause = createYielder(signal);
  let chunk = '';
  for await (const rows of batches)
    for (const row of rows) {
      chunk += textOf(row);
      if (chunk.length < CHUNK_LENGTH) continue;
      yield chunk;
      chunk = '';
      await pause();
    }
  yield chunk;
}

/** A to Z, then AA, AB and so on. */
export function columnLetter(at: number): string {
  const before = at < 26 ? '' : columnLetter(Math.floor(at / 26) - 1);
  return before + String.fromCharCode('A'.charCodeAt(0) + (at % 26));
}

export function fitted(text: string): string {
  if (text.length <= MAX_CELL_LENGTH) return text;
  return text.slice(0, MAX_CELL_LENGTH - CUT_MARK.length).replace(/[\uD800-\uDBFF]$/, '') + CUT_MARK;
}

/** Text is always an inline string, which no reader takes for a formula. */
function cellXml(place: string, value: CellValue, style: Style): string {
  const start = `<c r="${place}" s="${styleIndex(style)}"`;
  if (value === null || value === '') return `${start}/>`;
  if (typeof value === 'number') return `${start}><v>${value}</v></c>`;
  if (value instanceof Date)
    return `${start}><v>${value.getTime() / DAY_MS + UNIX_EPOCH_IN_EXCEL_DAYS}</v></c>`;
  // Excel reads _x0041_ as an escape for "A", unless its first character is escaped in turn.
  const text = escapeText(fitted(value.replace(/\r\n?/g, '\n'))).replace(/_(?=x[\da-fA-F]{4}_)/g, '_x005F_');
  return `${start} t="inlineStr"><is><t xml:space="preserve">${text}</t></is></c>`;
}

function linesNeeded(value: CellValue, width: number): number {
  if (typeof value !== 'string') return 1;
  // Breaking at words leaves about a tenth of each line empty.
  return value
    .split('\n', MAX_SHOWN_LINES)
    .reduce((lines, line) => lines + Math.max(1, Math.ceil(line.length / (width * 0.9))), 0);
}

export function rowXml<Row>(columns: SheetColumn<Row>[], row: Row, number: number): string {
  let lines = 1;
  const cells = columns.map((column, at) => {
    const value = column.value(row);
    lines = Math.max(lines, linesNeeded(value, column.width));
    return cellXml(`${columnLetter(at)}${number}`, value, column.style?.(row) ?? 'text');
  });
  const height = Math.min(lines, MAX_SHOWN_LINES) * LINE_POINTS;
  return `<row r="${number}" ht="${height}" customHeight="1">${cells.join('')}</row>`;
}

/** Everything up to the second row: the frozen header and the widths. */
export function sheetStart<Row>(columns: SheetColumn<Row>[]): string {
  const widths = columns.map(
    ({ width }, at) => `<col min="${at + 1}" max="${at + 1}" width="${width}" customWidth="1"/>`,
  );
  const titles = columns.map(({ title }, at) => cellXml(`${columnLetter(at)}1`, title, 'header'));
  return [
    `<worksheet xmlns="${SPREADSHEET_NAMESPACE}"><sheetViews><sheetView tabSelected="1" workbookViewId="0">`,
    '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>',
    `<cols>${widths.join('')}</cols><sheetData><row r="1">${titles.join('')}</row>`,
  ].join('');
}

export function sheetEnd(lastColumn: string, lastRow: number): string {
  return `</sheetData><autoFilter ref="A1:${lastColumn}${lastRow}"/></worksheet>`;
}

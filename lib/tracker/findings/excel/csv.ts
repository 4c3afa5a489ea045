import { quoted, withoutFormulas } from '../../../formats/csv/fields.ts';
import { type CellValue, chunksOf, fitted, type SheetColumn, type SheetRows } from './sheet.ts';
import type { Style } from './styles.ts';

export const CSV_TYPE = 'text/csv';

/** Without it, Excel reads the file in the computer's own code page. */
const BYTE_ORDER_MARK = '\uFEFF';

function fieldOf(value: CellValue, style?: Style): string {
  if (value === null || value === '') return '';
  if (typeof value === 'number') return String(value);
  if (value instanceof Date)
    return value
      .toISOString()
      .slice(0, style === 'day' ? 10 : 19)
      .replace('T', ' ');
  // It is cut after the apostrophes are added, because Excel spills a longer field into the next row.
  return quoted(fitted(withoutFormulas(value)));
}

function lineOf(fields: string[]): string {
  return `${fields.join(',')}\r\n`;
}

/** RFC 4180, in UTF-8. */
export async function writeCsv<Row>(columns: SheetColumn<Row>[], rows: SheetRows<Row>): Promise<Blob> {
  const parts = [new Blob([BYTE_ORDER_MARK, lineOf(columns.map(({ title }) => fieldOf(title)))])];
  const textOf = (row: Row): string =>
    lineOf(columns.map((column) => fieldOf(column.value(row), column.style?.(row))));
  for await (const chunk of chunksOf(rows, textOf)) parts.push(new Blob([chunk]));
  return new Blob(parts);
}

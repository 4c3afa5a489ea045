import { addressNumber, prefixOfMask } from '../../values/addresses.ts';
import { tryAssetValue } from '../../values/asset-value.ts';
import type { ListOptions } from './list.ts';
import { asColumns, isUnclear, unmask } from './octet-lists.ts';
import type { Row } from './rows.ts';
import { ONE_WORD, readWords, type Words } from './words.ts';

/** How far a cell may stand from the start of its column, in a table that is laid out with spaces. */
const SLACK = 2;

export interface ListCell extends Words {
  /** Counted from 1. Absent where the layout does not tell. */
  column?: number;
  /** Where it starts, in a row that is laid out with spaces. */
  offset?: number;
  /** The numbers after it can belong to it, or be further columns. */
  isUnclear?: boolean;
}

export interface TableRow extends Pick<Row, 'line' | 'bullet'> {
  cells: ListCell[];
}

/** Rows whose columns mean the same. Any line of words starts another. */
export interface ListTable {
  heading?: TableRow;
  rows: TableRow[];
}

function isNetwork(address: string, prefix: number | undefined): boolean {
  const isIpv4 = tryAssetValue(address, 'ip')?.value === address && !address.includes(':');
  return isIpv4 && prefix !== undefined && addressNumber(address) % (1n << BigInt(32 - prefix)) === 0n;
}

/**
 * A netmask or `/24` in a column of its own belongs to the network before it. Beside a host's address,
 * as in an inventory, a netmask is only text.
 */
function readCells(texts: string[]): Words[] {
  const cells = texts.map(readWords);
  let owner = -1;
  for (const [at, text] of texts.entries()) {
    const prefix = text.startsWith('255.') ? prefixOfMask(text) : undefined;
    const address = texts[owner];
    if (address && (/^\/\d+$|^0\.0\.[\d.]+$/.test(text) || isNetwork(address, prefix))) {
      cells[owner] = { values: [`${address}/${text.replace('/', '')}`], rest: '' };
      cells[at] = { values: [], rest: '' };
    } else if (address && prefix) cells[at] = { values: [], rest: text };
    else if (/^[\d.]+$|:.*:/.test(text) && tryAssetValue(text, 'ip')) owner = at;
  }
  return cells;
}

/** Numbers in the next columns that may be its prefix length, the end of its range, or more addresses. */
function mayGoOn([text = '', next = '', further = '']: string[], hasHeading: boolean): boolean {
  if (/^(8|9|[12]\d|30)$/.test(next) && isNetwork(text, Number(next))) return true;
  const last = Number(/^(?:\d+\.){3}(\d+)$/.exec(text)?.[1]);
  const rises = (from: number, to: string): boolean =>
    /^\d+$/.test(to) && from < Number(to) && Number(to) < 256;
  if (next === '-') return rises(last, further);
  return !hasHeading && rises(last, next) && rises(Number(next), further);
}

function spacedCells(text: string, indent: number): ListCell[] {
  const pieces = [...text.matchAll(/\S+(?: \S+)*/g)];
  const whole = readWords(text);
  if (whole.values.length === 1 && !whole.rest) return [{ ...whole, offset: indent }];
  return readCells(pieces.map(([piece]) => piece)).flatMap(({ values, rest }, at) => {
    const offset = indent + (pieces[at]?.index ?? 0);
    const piece = pieces[at]?.[0] ?? '';
    if (rest || values.length < 2) return { values, rest, offset };
    return values.map((value) => ({
      values: [value],
      rest,
      offset: offset + Math.max(0, piece.indexOf(value)),
    }));
  });
}

function cellsOf(row: Row, headings: number, { kind, wordsAreNames }: ListOptions): ListCell[] {
  const unclear = (cell: string): boolean => isUnclear(cell, row.commasPartColumns);
  // Only a heading with more columns shows that the commas separate columns, not octets.
  const hasRoom = row.commasPartColumns && headings > row.cells.length;
  const masked = hasRoom ? row.cells.flatMap((cell) => (unclear(cell) ? asColumns(cell) : cell)) : row.cells;
  const texts = masked.map(unmask);
  const [only = ''] = texts;
  // An app's name can be any text.
  if (kind === 'mobile' || (wordsAreNames && texts.length === 1 && ONE_WORD.test(only)))
    return texts.map((text) => ({ values: text ? [text] : [], rest: '' }));
  const cells: ListCell[] =
    texts.length > 1 || only.includes('\n') ? readCells(texts) : spacedCells(only, row.indent);
  const isOpen = (at: number): boolean =>
    unclear(masked[at] ?? '') || mayGoOn(texts.slice(at, at + 3), headings > 1);
  return cells.map((cell, at) => (isOpen(at) ? { ...cell, isUnclear: true } : cell));
}

function isSpaced({ cells }: TableRow): boolean {
  return cells[0]?.offset !== undefined;
}

/** In a table laid out with spaces an empty cell is invisible, so a cell's offset gives its column. */
function placeCells({ heading, rows }: ListTable): void {
  const widest = rows.reduce((most, row) => (row.cells.length > most.cells.length ? row : most));
  const model = heading && heading.cells.length > 1 ? heading : widest;
  for (const row of rows) {
    const isFull = row.cells.length === model.cells.length && isSpaced(row) === isSpaced(model);
    for (const [at, cell] of row.cells.entries()) {
      const { offset = Number.NaN } = cell;
      let place: number;
      if (isFull || !(isSpaced(row) || isSpaced(model))) place = at;
      else if (isSpaced(model))
        place = model.cells.findIndex((above) => Math.abs((above.offset ?? 0) - offset) <= SLACK);
      else place = row.cells.length === 1 && offset <= SLACK ? 0 : -1;
      if (place >= 0) cell.column = place + 1;
    }
  }
}

export function readTables(rows: Row[], options: ListOptions): ListTable[] {
  const tables: ListTable[] = [{ rows: [] }];
  for (const source of rows) {
    const table = tables.at(-1) as ListTable;
    const cells = cellsOf(source, table.heading?.cells.length ?? 0, options);
    const row = { line: source.line, bullet: source.bullet, cells };
    const hasValues = cells.some(({ values }) => values.length > 0);
    const isSentence = cells.every(({ values, rest }) => rest || values.length === 0);
    if (!isSentence) table.rows.push(row);
    else if (hasValues) tables.push({ rows: [row] }, { rows: [] });
    else if (cells.some(({ rest }) => /[\p{L}\p{N}]/u.test(rest))) tables.push({ heading: row, rows: [] });
  }
  for (const table of tables) if (table.rows.length > 0) placeCells(table);
  return tables;
}

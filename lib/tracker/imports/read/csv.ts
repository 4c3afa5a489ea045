import { CsvError, parse } from 'csv-parse/sync';
import { quote, Refusal } from '../../../core/refusal.ts';
import { createYielder } from '../../../core/time-slices.ts';
import type { TextWindow } from '../../../formats/text/window.ts';
import { MAX_RECORDS, type ReportedPort, tooManyRecords, type Warnings } from '../scanner-report.ts';
import { openPort } from './results/places.ts';

const DELIMITERS = [',', ';', '\t', '|'];
/** There may be a title above the header. */
const MAX_TITLE_LINES = 20;
const MAX_HEADER_LENGTH = 16 * 1024;
const MAX_ROW_LENGTH = 8 * 1024 * 1024;
/** The parser does not pause, so it is given about this much at a time. */
const PIECE_LENGTH = 16 * 1024;
const IP_PROTOCOLS = new Map(Object.entries({ 6: 'tcp', 17: 'udp', http: 'tcp', https: 'tcp' }));

/** The trimmed cell of the first of these columns that has a value. */
export type CellReader = (...columns: string[]) => string | undefined;

/** Recognises a tool's header by the columns that it has. */
export type HeaderTest = (has: (...columns: string[]) => boolean) => boolean;

interface Header {
  delimiter: string;
  columns: string[];
  /** Where the first row starts. */
  offset: number;
  line: number;
}

/** A column's name, whatever its case, spaces and punctuation. */
function keyOf(column: string): string {
  return column.toLowerCase().replace(/[^a-z\d]/g, '');
}

/** The digits of a whole number, also as a spreadsheet saves it: `1,433`, `443.0` or `443.`. */
export function wholeNumber(cell = ''): string | undefined {
  return /^(\d+|\d{1,3}(?:[,.\s]\d{3})+)(?:[.,]0*)?$/.exec(cell)?.[1]?.replace(/\D/g, '');
}

/** From `443` and its protocol's cell, or from `443/tcp`. Undefined for a result about the whole host. */
export function portIn(
  cell: string | undefined,
  protocolCell: string | undefined,
  line: number,
  warnings: Warnings,
): ReportedPort | undefined {
  const [written = '', protocol = protocolCell ?? 'tcp'] = (cell ?? '').split('/').map((part) => part.trim());
  const number = wholeNumber(written);
  const port = openPort(number, IP_PROTOCOLS.get(protocol.toLowerCase()) ?? protocol);
  if (
    !port &&
    number !== '0' &&
    !/^(?:$|general|package|n\/a$)/i.test(cell ?? '') &&
    !/^icmp/i.test(protocol)
  )
    warnings.add(
      line,
      `the port ${quote(`${written}/${protocol}`)} cannot be read, so the result is on the whole host`,
    );
  return port;
}

export function findHeader(text: string, isHeader: HeaderTest): Header | undefined {
  if (/^\s*[<{[]/.test(text)) return undefined;
  const nextLine = /([^\r\n]*)(?:\r\n?|\n|$)/y;
  for (let line = 1; line <= MAX_TITLE_LINES + 1; line++) {
    const content = nextLine.exec(text)?.[1] ?? '';
    for (const delimiter of content.length <= MAX_HEADER_LENGTH ? DELIMITERS : []) {
      // No tool has a delimiter in the name of a column.
      const columns = content.split(delimiter).map(keyOf);
      if (isHeader((...names) => names.some((name) => columns.includes(keyOf(name)))))
        return { delimiter, columns, offset: nextLine.lastIndex, line: line + 1 };
    }
  }
  return undefined;
}

/**
 * The end of the first row that ends at least `PIECE_LENGTH` after `start`, or else of the last whole row.
 * Undefined if that depends on what follows the window.
 */
function endOfPiece({ text, isLast }: TextWindow, start: number): number | undefined {
  let [end, quoted] = [start, false];
  for (let at = start; at < text.length; at++) {
    if (at - end > MAX_ROW_LENGTH) return end;
    if (text[at] === '"') quoted = !quoted;
    else if (!quoted && (text[at] === '\n' || (text[at] === '\r' && text[at + 1] !== '\n'))) end = at + 1;
    if (end - start >= PIECE_LENGTH) return end;
  }
  if (!isLast) return undefined;
  return quoted ? end : text.length;
}

function parsePiece(piece: string, delimiter: string, line: number): string[][] {
  try {
    const rows = piece.replace(/\r\n?/g, '\n').replaceAll('\0', '\uFFFD');
    return parse(rows, { delimiter, record_delimiter: '\n', relax_column_count: true, trim: true });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    throw strayQuote(line + Number(error.lines) - 1);
  }
}

function strayQuote(line: number): Refusal {
  const rule = 'a cell that holds a quote must be in quotes, with its own quotes doubled';
  return new Refusal('invalid', `Invalid CSV at line ${line}: ${rule}`);
}

/** The rows below a header. */
export class CsvRows {
  /** The line where the file was cut off, once the rows have been read. */
  readonly cutLines: number[] = [];
  readonly #window: TextWindow;
  readonly #header: Header;

  constructor(window: TextWindow, header: Header) {
    this.#window = window;
    this.#header = header;
  }

  /** Yields the rows that have a result's id, and skips others, such as a row of totals. */
  async *read(
    warnings: Warnings,
    idName: string,
    idOf: (cell: CellReader) => unknown,
  ): AsyncGenerator<{ cell: CellReader; line: number }> {
    const { delimiter, columns } = this.#header;
    const yieldIfDue = createYielder();
    const places = new Map<string, number>();
    function placeOf(name: string): number {
      if (!places.has(name)) places.set(name, columns.indexOf(keyOf(name)));
      return places.get(name) as number;
    }
    let { offset, line } = this.#header;
    let hasResults = false;
    const window = this.#window;
    for (let count = 0; offset < window.text.length || !window.isLast; ) {
      const end = endOfPiece(window, offset);
      if (end === undefined) {
        await window.slide(offset);
        offset = 0;
        continue;
      }
      if (end === offset) return this.#handleUnendedRow(offset, line);
      for (const cells of parsePiece(window.text.slice(offset, end), delimiter, line)) {
        if (++count > MAX_RECORDS) throw tooManyRecords();
        const content = cells.join('');
        const first = line;
        line += content.split('\n').length;
        if (content === '') continue;
        await yieldIfDue();
        // Exporters put an apostrophe before what a spreadsheet would take for a formula.
        const cell: CellReader = (...names) =>
          names.map((name) => cells[placeOf(name)]?.replace(/^'(?=[\s=+@-])/, '').trim()).find(Boolean);
        if (cells.slice(columns.length).some(Boolean))
          warnings.add(first, 'skipped a row that has more cells than the header');
        else if (idOf(cell)) {
          hasResults = true;
          yield { cell, line: first };
        } else warnings.add(first, `skipped a row that has no ${idName}`);
      }
      offset = end;
      await yieldIfDue();
    }
    const [skipped] = hasResults ? [] : warnings.list();
    if (skipped) throw new Refusal('invalid', `No row of the CSV can be read. ${skipped}`);
  }

  /** A row that never ends was cut short inside a quoted cell, unless its quote is a stray one. */
  #handleUnendedRow(offset: number, line: number): void {
    if (this.#window.text.length - offset > MAX_ROW_LENGTH)
      throw new Refusal(
        'invalid',
        `Invalid CSV at line ${line}: the row has more than ${MAX_ROW_LENGTH} characters, or a quote is not closed`,
      );
    parsePiece(`${this.#window.text.slice(offset)}"`, this.#header.delimiter, line);
    this.cutLines.push(line);
  }
}

import { CsvError, type Info, parse } from 'csv-parse/sync';
import { Refusal } from '../../../core/refusal.ts';
import { MAX_LINE_LENGTH, MAX_LINES, MAX_LIST_BYTES } from './limits.ts';
import { areAddressAndNumber, maskOctetLists } from './octet-lists.ts';
import { ONE_WORD, readWords } from './words.ts';

/** The separator that most lines contain is used; the first one wins a tie. */
const SEPARATORS = ['\t', ';', '|', ','];
const BULLET = /^(?:[-+*•◦▪▫■●○‣⁃·\uf0a7\uf0b7]|\(?\d{1,4}[.)])[ \t]+/;

export interface Row {
  line: number;
  /** With their octet lists masked. */
  cells: string[];
  /** The sign before it, with 1 for any number. */
  bullet: string;
  /** Where its first cell starts. */
  indent: number;
  commasPartColumns: boolean;
}

interface Rows {
  rows: Row[];
  /** The lines as they were written. */
  lines: string[];
  comments: { line: number; text: string }[];
}

/** Undoes what word processors and mail filters do to a line. */
function plainLine(line: string): string {
  return line
    .replace(/\p{Cf}/gu, '')
    .replace(/[\p{Zs}\uff01-\uff5e…]/gu, (sign) => sign.normalize('NFKC'))
    .replace(/[\p{Pd}−]/gu, '-')
    .replace(/[‘’]/g, "'")
    .replace(/[“”„]/g, '"')
    .replace(/ ?[[({](?:\.|dot)[\])}] ?/gi, '.')
    .replace(/\[(:|:\/\/|@)\]/g, '$1')
    .replace(/\[at\]/gi, '@')
    .replace(/\bhxxp/gi, 'http');
}

/** Separators inside a URL's query or parameters are not counted. */
function separatorOf(lines: string[]): string | undefined {
  const telling = lines.map((line) =>
    line.replace(/"[^"]*"/g, '').replace(/(:\/\/[^\s,;|?]*)(?:\?|;[\w.-]+=)\S*/g, '$1'),
  );
  if (areAddressAndNumber(lines.filter(Boolean))) return ',';
  const counts = SEPARATORS.map((sign) => telling.filter((line) => line.includes(sign)).length);
  const most = Math.max(...counts);
  return most > 0 ? SEPARATORS[counts.indexOf(most)] : undefined;
}

function parseTable(
  lines: string[],
  delimiter: string,
  quote: '"' | false,
): { record: string[]; info: Info }[] {
  const options = { delimiter, quote, record_delimiter: '\n', relax_quotes: true, relax_column_count: true };
  try {
    return parse(lines.join('\n'), { ...options, info: true, skip_empty_lines: true }) as never;
  } catch (error) {
    // Prose may have an unclosed quotation mark, so try again without quoting.
    if (error instanceof CsvError && quote) return parseTable(lines, delimiter, false);
    throw error;
  }
}

function splitLines(text: string): string[] {
  if (text.length > MAX_LIST_BYTES)
    throw new Refusal('invalid', 'The list is longer than 1 MiB; give it in parts');
  if (/\0|^%PDF-|^\{\\rtf/.test(text))
    throw new Refusal('invalid', 'The list is not text or CSV; open it, and copy its text');
  const lines = text.split(/\r\n|[\n\r\v\f\u2028\u2029]/);
  if (lines.length > MAX_LINES)
    throw new Refusal('invalid', `The list has more than ${MAX_LINES} lines; give it in parts`);
  const long = lines.findIndex((line) => line.length > MAX_LINE_LENGTH);
  if (long >= 0)
    throw new Refusal(
      'invalid',
      `Line ${long + 1} is longer than ${MAX_LINE_LENGTH} characters; break it up`,
    );
  return lines;
}

/** At the start of a line, or after values. `#,Host` heads a numbered table, and `Server #1` is text. */
function commentStart(line: string, isMarkdown: boolean): number {
  const start = line.replace(/"[^"]*"/g, (cell) => '_'.repeat(cell.length)).search(/(?<=^|\s)#(?![,;\t])/);
  // A heading in Markdown may start another part of the list.
  if (start < 0 || /^#{2,6} [^#]+$/.test(line) || (start === 0 && isMarkdown)) return -1;
  const before = line.slice(0, start).replace(BULLET, '').trim();
  return !readWords(before).rest || (ONE_WORD.test(before) && line[start + 1] === ' ') ? start : -1;
}

/** Takes any text as a table. Without a separator it has one column. */
export function readRows(text: string): Rows {
  const lines = splitLines(text);
  const comments: Rows['comments'] = [];
  const bullets: string[] = [];
  const indents: number[] = [];
  const isMarkdown = lines.some((line) => /^[-*+] /.test(line));
  const bare = lines.map((source, at) => {
    const line = plainLine(source);
    const start = commentStart(line, isMarkdown);
    if (start >= 0 && /[^#\s]/.test(line.slice(start)))
      comments.push({ line: at + 1, text: line.slice(start).trim() });
    const content = (start >= 0 ? line.slice(0, start) : line).replace(/^[ >]+/, '');
    const bullet = BULLET.exec(content)?.[0] ?? '';
    indents.push(line.length - line.replace(/^[ >]+/, '').length + bullet.length);
    bullets.push(bullet.trim().replace(/\d+/, '1'));
    return maskOctetLists(content.slice(bullet.length).trimEnd().replace(/[,;]$/, ''));
  });

  const separator = separatorOf(bare);
  const rows = parseTable(bare, separator ?? '\0', '"').map(({ record, info }): Row => {
    const line = info.lines - record.join('').split('\n').length + 1;
    return {
      line,
      cells: record.map((cell) => cell.trim()),
      bullet: bullets[line - 1] ?? '',
      indent: indents[line - 1] ?? 0,
      commasPartColumns: separator === ',',
    };
  });
  return { rows, lines, comments };
}

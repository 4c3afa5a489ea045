import { type Entry, readLine } from './line.ts';
import { IN, OUT, type Section, type Side } from './wording.ts';

/** A table whose first row gives some columns a meaning. */
export interface Header {
  separator: string;
  sides: (Side | undefined)[];
  /** The column of first addresses, when the next holds last addresses. Otherwise -1. */
  start: number;
}

const YES = /^(y|yes|in|true|1|✓|✔)$/i;
const NO = /^(n|no|out|false|0)$/i;

function cellsOf(text: string, separator: string): string[] {
  const outsideQuotes = new RegExp(`[${separator}](?=(?:[^"]*"[^"]*")*[^"]*$)`);
  return text.split(outsideQuotes).map((cell) => cell.replaceAll('"', '').trim());
}

export function readHeader(text: string): Header | undefined {
  const separator = ['\t', '|', ';', ','].find((each) => text.trim().includes(each));
  const cells = separator ? cellsOf(text, separator) : [];
  const isProse = /[:.]\s*$/.test(text) && separator !== '\t';
  if (!separator || isProse || cells.filter(Boolean).length < 2) return undefined;
  if (cells.some((cell) => cell.split(' ').length > 4 || /^please\b/i.test(cell))) return undefined;
  const sides = cells.map((cell): Side | undefined => {
    if (OUT.test(cell)) return 'out_of_scope';
    return IN.test(cell) || /^(include|test|scope|status)\??$/i.test(cell) ? 'in_scope' : undefined;
  });
  const start = cells.findIndex(
    (cell, at) => /^(start|first|from)\b/i.test(cell) && /^(end|last|to)\b/i.test(cells[at + 1] ?? ''),
  );
  return sides.some(Boolean) || start >= 0 ? { separator, sides, start } : undefined;
}

export function readRow(text: string, { separator, sides, start }: Header, section: Section): Entry[] {
  const cells = cellsOf(text, separator);
  if (cells[start] && cells[start + 1]) cells.splice(start, 2, `${cells[start]}-${cells[start + 1]}`, '');
  if (!sides.some(Boolean)) return readLine(cells.join('\t'), section).entries;
  const unclear: Section = {
    side: section.side,
    doubt: 'Its row does not say clearly whether it is in scope.',
  };
  if (cells.length !== sides.length) return readLine(text, unclear).entries;

  const column = sides.findIndex(Boolean);
  const answer = cells[column] ?? '';
  if (sides.filter(Boolean).length === 1 && (YES.test(answer) || NO.test(answer))) {
    const side = YES.test(answer) === (sides[column] === 'in_scope') ? 'in_scope' : 'out_of_scope';
    return readLine(cells.toSpliced(column, 1).join('\t'), { side }).entries;
  }
  const isVerdict = (IN.test(answer) || OUT.test(answer)) && sides.filter(Boolean).length === 1;
  if (isVerdict && sides[column] === 'in_scope') return readLine(cells.join('\t'), section).entries;
  const others = cells.filter((_, at) => !sides[at]).join('\t');
  const remarks = readLine(others, unclear).entries;
  const beside = remarks.length > 0 ? '' : `\t${others}`;
  const listed = sides.flatMap((side, at) =>
    side ? readLine(`${cells[at]}${beside}`, { side }).entries : [],
  );
  return [...listed, ...remarks];
}

import { decodeText } from '../../../../../text/encoding.ts';
import { type Entry, readLine } from './line.ts';
import { type Header, readHeader, readRow } from './table.ts';
import { plainLine } from './values.ts';
import { EXCEPT, OUT, type Section, sectionAfter } from './wording.ts';

export const MAX_LIST_BYTES = 1024 * 1024;
const MAX_LINE_LENGTH = 4000;
const MAX_VALUES = 10_000;

/** One value of a line, or a line that holds none. It is ticked when it has a value and no doubt. */
export interface Reading extends Entry {
  line: number;
  source: string;
  /** A heading or prose. */
  isText?: true;
}

const BULLET =
  /^[ >]*(?:[-+•◦▪▫■●○‣⁃·\uf0a7\uf0b7]+[ \t]*|\*[ \t]+|o[ \t]+|\(?(?:\d{1,3}(?:\.\d{1,2})?|[a-z]|[ivx]+)[.)][ \t]+)?/i;
const MAIL_HEADER = /^(from|to|cc|sent|date|subject):(?!\s*\d+\.\d+\.\d+\.)/i;

/** Spreadsheets on Windows save in their own code page. */
export function decodeList(bytes: Uint8Array, name: string): string {
  let text: string;
  try {
    text = decodeText(bytes, name);
  } catch {
    text = new TextDecoder('windows-1252').decode(bytes);
  }
  if (/\0|^%PDF|^\{\\rtf/.test(text))
    throw new Error(`${name} is not a text or CSV file. Open it, and paste its text.`);
  return text;
}

function doubtInclusions(readings: Reading[], doubt: string): void {
  for (const reading of readings) if (reading.side === 'in_scope' && reading.value) reading.doubt ??= doubt;
}

/** Reads a client's list. Whatever might be an exclusion is never in scope without a doubt. */
export function readList(list: string): Reading[] {
  if (list.length > MAX_LIST_BYTES) throw new Error('The list is longer than 1 MiB. Paste it in parts.');
  const readings: Reading[] = [];
  const blocks: { reading: Reading; hasDash: boolean }[][] = [[]];
  let section: Section = { side: 'in_scope' };
  let header: Header | undefined;

  for (const [index, source] of list.split(/\r\n|[\n\r\v\f\u2028\u2029]/).entries()) {
    const place = { line: index + 1, source: source.trim() };
    if (source.length > MAX_LINE_LENGTH)
      throw new Error(`Line ${place.line} is longer than 4,000 characters. Break it up.`);
    const plain = plainLine(source);
    const text = plain.replace(BULLET, '');
    if (!/[\p{L}\p{N}]/u.test(text)) continue;
    const isMailHeader = MAIL_HEADER.test(text) && !OUT.test(text);
    const { entries, opens } = readLine(text, section);
    if (isMailHeader || entries.length === 0) {
      readings.push({ ...place, side: section.side, isText: true });
      if (isMailHeader) continue;
      if (/\b(above|these|those|this)\b(?!.*:\s*$)/i.test(text) && OUT.test(text))
        doubtInclusions(
          blocks.at(-1)?.map(({ reading }) => reading) ?? [],
          `Line ${place.line} may exclude this.`,
        );
      if (/^\(.*\)\s*$/.test(text) && OUT.test(text))
        doubtInclusions(
          readings.filter(({ line }) => line === index),
          `Line ${place.line} may exclude this.`,
        );
      const columns = readHeader(text);
      const next: Section = columns
        ? section
        : sectionAfter(text.replace(/^[#*_=\s]+|[*_=\s]+$/g, ''), section);
      if (columns || !next.doubt) header = columns ?? (next === section ? header : undefined);
      if (next !== section || /:\s*$/.test(text)) blocks.push([]);
      section = next;
      continue;
    }
    const found = (header && !opens ? readRow(text, header, section) : entries).map((entry) => ({
      ...place,
      ...entry,
    }));
    readings.push(...found);
    if (readings.length > MAX_VALUES)
      throw new Error('The list has more than 10,000 entries. Paste it in parts.');
    const isCarriedOver = new RegExp(`(${EXCEPT.source}|${OUT.source}\\s*:)[\\s:]*$`, 'i').test(text);
    const isUnfinished = found.at(-1)?.side === 'out_of_scope' && /(,|\band) *$/.test(text) && !header;
    if (isCarriedOver || (isUnfinished && section.side === 'in_scope' && !opens)) {
      section = { side: 'out_of_scope', doubt: `This may continue the exclusion on line ${place.line}.` };
    } else if (found.every(({ value }) => !value) ? /\s/.test(text.trim()) : /:\s*$/.test(text)) {
      // A heading may mention an address, or someone to ask.
      const next = sectionAfter(text.trim(), section);
      if (next.side === 'out_of_scope' || /:\s*$/.test(text)) section = next;
    } else if (opens) {
      section = opens;
    }
    if (opens) {
      header = undefined;
      blocks.push([]);
    } else {
      const hasDash = /^[\s>]*-/.test(plain);
      blocks.at(-1)?.push(...found.filter(({ value }) => value).map((reading) => ({ reading, hasDash })));
    }
  }

  for (const block of blocks.filter((each) => each.some(({ hasDash }) => !hasDash))) {
    const dashed = block.filter(({ hasDash }) => hasDash).map(({ reading }) => reading);
    doubtInclusions(dashed, 'Only some lines start with “-”, so it may mean “leave out”.');
  }
  const excluded = new Set(readings.filter(({ side }) => side === 'out_of_scope').map(({ value }) => value));
  doubtInclusions(
    readings.filter(({ value }) => excluded.has(value)),
    'The list also excludes it.',
  );
  return readings;
}

// Fits tables to a page so that no short word is broken. Widths are in points, and estimated, since no font is at hand.
import type { Block, Inline } from '../../formats/markdown/parse.ts';

/** Between the margins of the standard A4 page. */
export const PAGE_WIDTH = 470;
const TEXT_SIZE = 9;
export const DENSE_TEXT_SIZE = 7;
const PADDING = 12;
/** A longer word, such as a URL or a hash, may break anywhere. */
export const LONG_WORD = /\S{21,}/g;
/** In ems: what a column with such a word gets at least, and the most that any column asks for. */
const LONG_WORD_ROOM = 7;
const WIDEST = 22;

type Face = 'plain' | 'bold' | 'code';

/** In ems, in a wide face such as Verdana, or DejaVu, which stands in for missing fonts. */
function widthOf(text: string, face: Face): number {
  if (face === 'code') return 0.61 * text.length;
  let width = 0;
  for (const letter of text)
    width += /[fijlrt.,:;/I-]/.test(letter)
      ? 0.37
      : /[mwMW@%]/.test(letter)
        ? 0.98
        : /\p{Lu}/u.test(letter)
          ? 0.73
          : 0.64;
  return face === 'bold' ? 1.12 * width : width;
}

/** In ems: the room that keeps the text's short words whole. */
export function leastWidth(text: string, face: Face): number {
  const short = text.replace(LONG_WORD, '');
  const least = short.length < text.length ? LONG_WORD_ROOM : 0;
  return short.split(/\s+/).reduce((most, word) => Math.max(most, widthOf(word, face)), least);
}

function sum(numbers: number[]): number {
  return numbers.reduce((total, each) => total + each, 0);
}

/** In percent: the `wanted` proportions, but with `least` ems for each column, taken from those with room to spare. */
export function shareWidth(wanted: number[], least: number[], room = PAGE_WIDTH, size = TEXT_SIZE): number[] {
  const needs = least.map((ems) => (100 * (ems * size + PADDING)) / room);
  const [needed, total] = [sum(needs), sum(wanted)];
  if (needed >= 100) return needs.map((need) => (100 * need) / needed);
  const spare = needs.map((need, at) => Math.max(0, (100 * (wanted[at] as number)) / total - need));
  const scale = (100 - needed) / sum(spare);
  return needs.map((need, at) => Math.round(100 * (need + scale * (spare[at] as number))) / 100);
}

interface Column {
  index: number;
  least: number;
  wanted: number;
}

function measure(column: Column, inlines: Inline[], face: Face): number {
  return sum(
    inlines.map((inline) => {
      if ('children' in inline)
        return measure(column, inline.children, inline.type === 'strong' ? 'bold' : face);
      if (!('text' in inline)) return 0;
      column.least = Math.max(column.least, leastWidth(inline.text, inline.type === 'code' ? 'code' : face));
      return 0.55 * inline.text.length;
    }),
  );
}

type Table = Extract<Block, { type: 'table' }>;

export interface FittedTable extends Table {
  /** In percent. */
  widths: number[];
  /** It needs DENSE_TEXT_SIZE. */
  isDense: boolean;
}

/** One that is too wide is set smaller, and then parted. Each part repeats a short first column, which names the rows. */
export function fitTable({ head, rows }: Table, room = PAGE_WIDTH): FittedTable[] {
  const columns = head.map((_, index) => {
    const column = { index, least: 1, wanted: 4 };
    for (const row of [head, ...rows])
      column.wanted = Math.max(
        column.wanted,
        Math.min(WIDEST, 2 + measure(column, row[index]?.children ?? [], row === head ? 'bold' : 'plain')),
      );
    return column;
  });
  const fits = (some: Column[], size: number): boolean =>
    sum(some.map(({ least }) => least * size + PADDING)) <= room;
  const isDense = !fits(columns, TEXT_SIZE);
  const size = isDense ? DENSE_TEXT_SIZE : TEXT_SIZE;
  const repeated = columns.slice(0, 1).filter(({ wanted }) => wanted < WIDEST);
  const parts = [columns.slice(0, 1)];
  for (const column of columns.slice(1)) {
    const last = parts.at(-1) as Column[];
    if (last.length === 1 || fits([...last, column], size)) last.push(column);
    else parts.push([...repeated, column]);
  }
  return parts.map((part) => {
    const pick = (row: Table['head']): Table['head'] =>
      part.map(({ index }) => row[index] ?? { children: [] });
    const widths = shareWidth(
      part.map(({ wanted }) => wanted),
      part.map(({ least }) => least),
      room,
      size,
    );
    return { type: 'table', head: pick(head), rows: rows.map(pick), widths, isDense };
  });
}

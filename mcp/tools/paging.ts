import { z } from 'zod';
import { CallError } from '../tool.ts';
import { view, visible } from '../untrusted.ts';
import { number } from './fields.ts';

export const DEFAULT_PAGE_SIZE = 20;
const MAX_PAGE_SIZE = 100;
/** Measured once escaped, so that the size cap never cuts a slice. */
const MAX_SLICE_CHARACTERS = 16_000;

export const paging = {
  page: z.int().min(1).default(1),
  page_size: z.int().min(1).max(MAX_PAGE_SIZE).default(DEFAULT_PAGE_SIZE),
};

const pageFields = { total: number, next_page: number.optional() };

export function pageOf<Item extends z.ZodType>(item: Item): typeof pageFields & { items: z.ZodArray<Item> } {
  return { items: z.array(item), ...pageFields };
}

export function toPage<Row, Item>(
  { items, total, page, page_size }: { items: Row[]; total: number; page: number; page_size: number },
  show: (row: Row) => Item,
): { items: Item[]; total: number; next_page?: number } {
  return {
    items: items.map((row) => show(row)),
    total,
    ...(page * page_size < total && { next_page: page + 1 }),
  };
}

/** The start of a text. An ellipsis shows that it goes on. */
export function excerpt(text: string | null, length: number): string {
  if (text === null || text.length <= length) return text ?? '';
  return `${text.slice(0, length).replace(/\p{Cs}$/u, '')}…`;
}

export const offset = z.int().min(0).default(0).describe('The last next_offset');

export const sliceFields = { length: number, next_offset: number.optional() };
export const slice = view(sliceFields, ['text']);

export function sliceOf(
  whole: string,
  start: number,
): { text: string; length: number; next_offset?: number } {
  if (start > whole.length) throw new CallError(`offset must be at most ${whole.length}, the text's length`);
  let text = whole.slice(start, start + MAX_SLICE_CHARACTERS);
  while (JSON.stringify(visible(text)).length > MAX_SLICE_CHARACTERS)
    text = text.slice(0, Math.floor(text.length * 0.9));
  // Do not split a surrogate pair.
  if (start + text.length < whole.length) text = text.replace(/\p{Cs}$/u, '');
  const end = start + text.length;
  return { text, length: whole.length, ...(end < whole.length && { next_offset: end }) };
}

import { replaceForbidden } from '../xml/characters.ts';

/**
 * Where a cell could begin with a formula. An Excel that splits on semicolons or tabs does not see our
 * quotes, so for it a cell also begins after each of those, and after each line break.
 */
const FORMULA_START = /(^|[;\t\n])(?=[\p{Z}\p{Cf}"]*[-=+@－＝＋＠])/gu;
const PLAIN = /^\w[\w .:/-]*$/;

/** The text with an apostrophe wherever a spreadsheet would see a formula begin. */
export function withoutFormulas(text: string): string {
  return replaceForbidden(text).replace(/\r\n?/g, '\n').replace(FORMULA_START, "$1'");
}

export function quoted(text: string): string {
  return `"${text.replaceAll('"', '""')}"`;
}

/** A field of RFC 4180 that stays text in a spreadsheet. Plain text gets no quotes. */
export function csvField(text: string): string {
  return text === '' || PLAIN.test(text) ? text : quoted(withoutFormulas(text));
}

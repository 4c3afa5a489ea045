import type { ScopeList } from '../../../../../tracker/scope/reading/list.ts';

const ROWS_ON_A_PAGE = 100;

/** A line of the text. `own` and `below` are indexes into the list's `entries`. */
export interface Line {
  number: number;
  source: string;
  skipped: string[];
  own: number[];
  /** For a heading or sentence, the values from there to the next one. */
  below: number[];
}

export function linesOf({ lines, entries, skipped }: ScopeList): Line[] {
  const all = lines.map((source, at): Line => ({ number: at + 1, source, skipped: [], own: [], below: [] }));
  for (const [at, { line }] of entries.entries()) all[line - 1]?.own.push(at);
  for (const { line, text } of skipped) all[line - 1]?.skipped.push(text);
  let heading: Line | undefined;
  for (const line of all) {
    // A sentence may say the opposite of the heading above it, for its own values and for those that follow.
    const plain = line.own.filter((at) => !entries[at]?.inProse);
    if (plain.length === 0 && line.skipped.length > 0) heading = line;
    heading?.below.push(...plain);
  }
  return all.filter(({ source, own }) => source.trim() || own.length > 0);
}

/** A line is never split. */
export function pagesOf(lines: Line[]): Line[][] {
  const pages: Line[][] = [];
  let rows = ROWS_ON_A_PAGE;
  for (const line of lines) {
    if (rows >= ROWS_ON_A_PAGE) {
      pages.push([]);
      rows = 0;
    }
    pages.at(-1)?.push(line);
    rows += line.own.length || 1;
  }
  return pages;
}

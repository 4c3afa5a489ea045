import type { Severity } from '../../findings/severity.ts';
import type { Fact, ReportBlock, TableCell, TableColumn } from '../document.ts';
import type { WordKey } from '../words/standard.ts';
import type { Words } from '../words/words.ts';

export type Column = Omit<TableColumn, 'title'> & { title: WordKey };

const SHORT_LIST = 8;

/** The first few items, and how many more there are. */
export function shortList(words: Words, all: string[]): string {
  const items = all.slice(0, SHORT_LIST).join(', ');
  return all.length > SHORT_LIST ? words.say('list.more', { items, n: all.length - SHORT_LIST }) : items;
}

export function knownFacts(
  words: Words,
  facts: [label: WordKey, value: string | null | undefined][],
): Fact[] {
  return facts.flatMap(([label, value]) => (value?.trim() ? { label: words.say(label), value } : []));
}

export function paragraph(text: string): ReportBlock {
  return { type: 'paragraph', text };
}

export function placeholder(text: string): ReportBlock {
  return { type: 'placeholder', text };
}

/** Nothing, if there is nothing to put under the heading. */
export function headed(text: string, blocks: ReportBlock[], level = 2): ReportBlock[] {
  return blocks.length > 0 ? [{ type: 'heading', level, text }, ...blocks] : [];
}

/** Nothing without rows. With fewer rows than `total`, it says so. */
export function table(
  words: Words,
  columns: Column[],
  rows: (TableCell | string | null)[][],
  total = rows.length,
): ReportBlock[] {
  if (rows.length === 0) return [];
  const whole: ReportBlock = {
    type: 'table',
    columns: columns.map((column) => ({ ...column, title: words.say(column.title) })),
    rows: rows.map((row) =>
      row.map((cell) => (cell && typeof cell === 'object' ? cell : { text: cell ?? '' })),
    ),
  };
  return total > rows.length
    ? [whole, placeholder(words.say('table.cut', { shown: rows.length, total }))]
    : [whole];
}

export function severityCell(words: Words, severity: Severity): TableCell {
  return { text: words.say(`severity.${severity}`), severity };
}

import type { Severity } from '../../findings/severity.ts';
import { leastWidth, shareWidth } from '../column-widths.ts';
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

/** In ems, around a severity's name. */
const LABEL_PADDING = 0.5;

/** The standard widths suit English and short refs. */
function widened(columns: TableColumn[], rows: TableCell[][]): TableColumn[] {
  const least = columns.map(({ title, monospace }, at) =>
    rows.reduce(
      (most, row) => {
        const { text, severity } = row[at] as TableCell;
        return Math.max(
          most,
          severity
            ? leastWidth(text, 'bold') + LABEL_PADDING
            : leastWidth(text, monospace ? 'code' : 'plain'),
        );
      },
      leastWidth(title, 'bold'),
    ),
  );
  const widths = shareWidth(
    columns.map(({ width }) => width),
    least,
  );
  return columns.map((column, at) => ({ ...column, width: widths[at] as number }));
}

/** Nothing without rows. With fewer rows than `total`, it says so. */
export function table(
  words: Words,
  columns: Column[],
  rows: (TableCell | string | null)[][],
  total = rows.length,
): ReportBlock[] {
  if (rows.length === 0) return [];
  const cells = rows.map((row) =>
    row.map((cell) => (cell && typeof cell === 'object' ? cell : { text: cell ?? '' })),
  );
  const titled = columns.map((column) => ({ ...column, title: words.say(column.title) }));
  const whole: ReportBlock = { type: 'table', columns: widened(titled, cells), rows: cells };
  return total > rows.length
    ? [whole, placeholder(words.say('table.cut', { shown: rows.length, total }))]
    : [whole];
}

export function severityCell(words: Words, severity: Severity): TableCell {
  return { text: words.say(`severity.${severity}`), severity };
}

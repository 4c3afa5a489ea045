import { Refusal } from '../../../core/refusal.ts';
import type { Block, Cell, Inline } from '../../../formats/markdown/parse.ts';
import { HEADING_ELEMENTS, MAX_MARKDOWN_ELEMENTS, NUMBERED_LIST_ELEMENTS } from '../limits.ts';
import type { Words } from '../words/words.ts';

type Element = Block | Inline | Cell | Element[];

/** By a report's words, which are made anew for each report and reach all of its parts. */
const spent = new WeakMap<Words, number>();

function countAll(elements: Element[]): number {
  return elements.reduce((sum: number, element) => sum + count(element), 0);
}

/** An array is a list's item or a table's row. */
function count(element: Element): number {
  if (Array.isArray(element)) return Math.max(1, countAll(element));
  if ('children' in element) return ('level' in element ? HEADING_ELEMENTS : 1) + countAll(element.children);
  if (element.type === 'table') return 1 + countAll([element.head, ...element.rows]);
  if (element.type !== 'list') return 1;
  return (element.start === undefined ? 1 : NUMBERED_LIST_ELEMENTS) + countAll(element.items);
}

/** Memory follows the number of elements and not the text's length, and a full heap can end the whole process. */
export function spendOnMarkdown(words: Words, blocks: Block[]): void {
  const total = (spent.get(words) ?? 0) + countAll(blocks);
  spent.set(words, total);
  if (total <= MAX_MARKDOWN_ELEMENTS) return;
  throw new Refusal(
    'too_large',
    `The report's Markdown has over ${MAX_MARKDOWN_ELEMENTS.toLocaleString('en')} elements, such as list items, table cells and lines. Put long lists and tables in code blocks or attachments`,
  );
}

import { type Block, type Cell, type Inline, parseMarkdown } from '../../../formats/markdown/parse.ts';
import type { ReportBlock } from '../document.ts';
import { printable } from '../printable.ts';
import type { Figures } from './figures.ts';
import { spendOnMarkdown } from './markdown-budget.ts';
import { rewordImported } from './stored-words.ts';

const DEEPEST_HEADING = 6;

function isBlank(inline: Inline | undefined): boolean {
  return inline?.type === 'break' || (inline?.type === 'text' && !inline.text.trim());
}

/** Converts Markdown into report blocks, with each screenshot right after the passage that names it. */
class BlockWriter {
  readonly blocks: ReportBlock[] = [];
  readonly #figures: Figures;
  readonly #levelOf: (level: number) => number;
  #waiting: ReportBlock[] = [];

  constructor(figures: Figures, levelOf: (level: number) => number) {
    this.#figures = figures;
    this.#levelOf = levelOf;
  }

  add(block: Block): void {
    if (block.type === 'paragraph') this.#addParagraph(block.children);
    else if (block.type === 'list') this.#addList(block);
    else this.#emit(this.#block(block));
  }

  #emit(blocks: Block[]): void {
    const last = this.blocks.at(-1);
    if (last?.type === 'markdown') last.blocks.push(...blocks);
    else if (blocks.length > 0) this.blocks.push({ type: 'markdown', blocks });
    for (const block of this.#waiting) this.blocks.push(block);
    this.#waiting = [];
  }

  /** A picture on a line of its own splits the paragraph. */
  #addParagraph(children: Inline[]): void {
    let start = 0;
    children.forEach((inline, at) => {
      if (inline.type !== 'attachment' || (children[at + 1] && children[at + 1]?.type !== 'break')) return;
      this.#emit(this.#block({ type: 'paragraph', children: children.slice(start, at + 1) }));
      start = at + 2;
    });
    this.#emit(this.#block({ type: 'paragraph', children: children.slice(start) }));
  }

  /** A step's screenshot follows that step, and the numbering goes on below it. */
  #addList(list: Extract<Block, { type: 'list' }>): void {
    let items: Block[][] = [];
    list.items.forEach((item, at) => {
      items.push(item.flatMap((block) => this.#block(block)));
      if (this.#waiting.length === 0 && at < list.items.length - 1) return;
      const start = list.start === undefined ? undefined : list.start + at + 1 - items.length;
      this.#emit([{ type: 'list', start, items }]);
      items = [];
    });
  }

  #block(block: Block): Block[] {
    const each = (blocks: Block[]): Block[] => blocks.flatMap((inner) => this.#block(inner));
    const cells = (row: Cell[]): Cell[] =>
      row.map((cell) => ({ ...cell, children: this.#inlines(cell.children) }));
    switch (block.type) {
      case 'paragraph': {
        const children = this.#inlines(block.children, true);
        while (isBlank(children.at(-1))) children.pop();
        return children.length > 0 ? [{ ...block, children }] : [];
      }
      case 'heading':
        return [{ ...block, level: this.#levelOf(block.level), children: this.#inlines(block.children) }];
      case 'quote':
        return [{ ...block, children: each(block.children) }];
      case 'list':
        return [{ ...block, items: block.items.map(each) }];
      case 'table':
        return [{ ...block, head: cells(block.head), rows: block.rows.map(cells) }];
      default:
        return [block];
    }
  }

  /** A picture is replaced by its name, unless it ends a paragraph and so is shown right there. */
  #inlines(inlines: Inline[], isParagraph = false): Inline[] {
    return inlines.flatMap((inline, at): Inline | Inline[] => {
      if ('children' in inline) return { ...inline, children: this.#inlines(inline.children) };
      if (inline.type !== 'attachment') return inline;
      const { name, blocks } = this.#figures.place(inline.id, inline.caption);
      this.#waiting.push(...blocks);
      return blocks.length > 0 && isParagraph && at === inlines.length - 1
        ? []
        : { type: 'text', text: `(${name})` };
    });
  }
}

/** The text's top heading, whichever the writer chose, is placed at `level`. */
export function markdownBlocks(
  text: string | null | undefined,
  level: number,
  figures: Figures,
): ReportBlock[] {
  const parsed = parseMarkdown(text ?? '');
  spendOnMarkdown(figures.words, parsed);
  // An entity such as `&#12;` can bring a forbidden character back.
  const tree = printable(parsed);
  const top = tree.reduce(
    (least, block) => (block.type === 'heading' ? Math.min(least, block.level) : least),
    DEEPEST_HEADING,
  );
  const writer = new BlockWriter(figures, (own) => Math.min(DEEPEST_HEADING, level + Math.max(0, own - top)));
  for (const block of tree) writer.add(rewordImported(block, figures.words));
  return writer.blocks;
}

import { type Block, type Inline, parseMarkdown } from '../../../formats/markdown/parse.ts';
import { isWithin, type Span } from './span.ts';

const INVISIBLE = /[\u00ad\u200b\u2060\ufeff]/g;
const OTHER_PICTURE = /!\[[^[\]\n]{0,300}\]\(\s{0,9}<?(?!attachment:[1-9])[^\s()]{0,300}/g;

/** A text as its reader sees it, so that no markup or escape hides a word. */
export class Reading {
  text = '';
  /** In order. */
  readonly code: Span[] = [];
  /** The targets of links, which follow their words. */
  readonly links: Span[] = [];
  /** The ids of the attachments that it shows. */
  readonly attachments: number[] = [];
  /** Pictures that are no attachments, as they were written. A report cannot show them. */
  readonly otherPictures: string[] = [];

  constructor(source: string, form: 'markdown' | 'plain' | 'code') {
    if (form !== 'markdown') {
      this.#add(source, form === 'code' ? this.code : undefined);
      return;
    }
    this.#blocks(parseMarkdown(source));
    if (!source.includes('![')) return;
    // The parser leaves no trace of these, so they are looked for in the source, unless code shows them.
    const shown = [...this.text.matchAll(OTHER_PICTURE)].filter(({ index }) => this.isCode(index));
    const inCode = new Set(shown.map(([written]) => written));
    this.otherPictures = (source.match(OTHER_PICTURE) ?? []).filter((written) => !inCode.has(written));
  }

  isCode(at: number): boolean {
    return isWithin(this.code, at);
  }

  #add(text: string, spans?: Span[]): void {
    const start = this.text.length;
    this.text += text.replace(INVISIBLE, '');
    spans?.push({ start, end: this.text.length });
  }

  #blocks(blocks: Block[]): void {
    for (const block of blocks) {
      if (block.type === 'code') this.#add(block.text, this.code);
      else if (block.type === 'quote') this.#blocks(block.children);
      else if (block.type === 'list') this.#blocks(block.items.flat());
      else if (block.type === 'table') for (const row of [block.head, ...block.rows]) this.#row(row);
      else if (block.type !== 'rule') this.#inlines(block.children);
      this.#add('\n');
    }
  }

  #row(cells: { children: Inline[] }[]): void {
    for (const { children } of cells) {
      this.#add('| ');
      this.#inlines(children);
      this.#add(' ');
    }
    this.#add('|\n');
  }

  #inlines(inlines: Inline[]): void {
    for (const inline of inlines) {
      if (inline.type === 'break') this.#add('\n');
      else if (inline.type === 'attachment') {
        this.attachments.push(inline.id);
        this.#add(inline.caption);
      } else if ('text' in inline) this.#add(inline.text, inline.type === 'code' ? this.code : undefined);
      else if (inline.type === 'link') this.#link(inline.href, inline.children);
      else this.#inlines(inline.children);
    }
  }

  #link(href: string, words: Inline[]): void {
    const [first] = words;
    const isBare = words.length === 1 && first?.type === 'text' && first.text === href;
    if (!isBare) {
      this.#inlines(words);
      this.#add(' ');
    }
    this.#add(href, this.links);
    if (!isBare) this.#add(' ');
  }
}

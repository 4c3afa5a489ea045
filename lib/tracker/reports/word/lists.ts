import type { LoopStep } from './steps.ts';
import { type Element, valueAt } from './tree.ts';

interface Item {
  level: number;
  /** Around it, outermost first. */
  loops: LoopStep[];
}

/** Decides which of a template's own numbered lists start again in each pass of which loop. */
export class ListItems {
  readonly #items = new Map<string, Item[]>();

  add(properties: Element | undefined, loops: LoopStep[], isHeading: boolean): void {
    const id = valueAt(properties, 'w:numPr', 'w:numId');
    if (!id || id === '0') return;
    const items = this.#items.get(id) ?? [];
    // Headings count through the whole report.
    items.push({
      level: Number(valueAt(properties, 'w:numPr', 'w:ilvl')) || 0,
      loops: isHeading ? [] : loops,
    });
    this.#items.set(id, items);
  }

  /** A list of one item counts the passes of its loop, so it starts again only with the loop around that. */
  assignRestarts(): void {
    for (const [id, items] of this.#items) {
      const around = (items[0] as Item).loops.filter((loop) =>
        items.every(({ loops }) => loops.includes(loop)),
      );
      const top = items.reduce((least, { level }) => Math.min(least, level), Number.POSITIVE_INFINITY);
      const isSingle = items.filter(({ level }) => level === top).length === 1;
      around.at(isSingle ? -2 : -1)?.marks.lists.set(id, top);
    }
  }
}

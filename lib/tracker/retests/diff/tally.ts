import type { Page } from '../../operations/lists.ts';
import { changeKinds } from '../../vocabularies.ts';
import type { ChangeCounts, ChangeKind, DiffQuery } from '../schemas.ts';

/** Counts every change, and keeps the first `depth` of each kind. */
export class ChangeTally<Item extends { change: ChangeKind }> {
  readonly counts: ChangeCounts = { new: 0, changed: 0, gone: 0, not_scanned: 0, unchanged: 0 };
  readonly items: Item[] = [];
  readonly #depth: number;

  constructor(depth: number) {
    this.#depth = depth;
  }

  add(item: Item): void {
    if (this.counts[item.change]++ < this.#depth) this.items.push(item);
  }
}

/** Cuts one page from a tally, which must have kept at least `page * page_size` items of each kind. */
export function pageFrom<Item extends { change: ChangeKind }>(
  { counts, items }: ChangeTally<Item>,
  { change, page, page_size }: DiffQuery,
): Page<Item> {
  const wanted = changeKinds.filter((kind) => (change ? change.includes(kind) : kind !== 'unchanged'));
  const listed = wanted.flatMap((kind) => items.filter((item) => item.change === kind));
  return {
    items: listed.slice((page - 1) * page_size, page * page_size),
    total: wanted.reduce((sum, kind) => sum + counts[kind], 0),
    page,
    page_size,
  };
}

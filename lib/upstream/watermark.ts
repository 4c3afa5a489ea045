import { NEVER } from './dates.ts';
import type { Page } from './pages.ts';
import { KEPT } from './seen.ts';

/** OpenTAXII dates an object before it commits, so one may appear behind what has been read. */
const COMMIT_LAG = 60_000_000;

/** Follows the dates of a listing's pages, to say where the next reading may begin. */
export class Watermark {
  /** Whether the pages have come in date order so far. */
  isOrdered = true;
  /** Whether a date has risen yet. Equal dates say nothing about the order. */
  hasRisen = false;
  /** Just before the latest arrival. */
  newest: number | undefined;
  began: number | undefined;
  #last = NEVER;
  /** The pages whose objects a checkpoint can still recognise, and the last date of those before them. */
  readonly #recent: { count: number; last: number }[] = [];
  #count = 0;
  #forgotten = NEVER;

  constructor(newest?: number, began?: number) {
    this.newest = newest;
    this.began = began;
    this.#forgotten = newest ?? NEVER;
  }

  note({ query, prints, dates, time }: Page): void {
    this.began ??= time;
    if (!dates) return;
    const { first, last, unit } = dates;
    if (first > last || last < this.#last || (query.next !== undefined && first < this.#last))
      this.isOrdered = false;
    this.hasRisen ||= first < last || (this.#last > NEVER && this.#last < last);
    this.#last = last;
    this.newest = Math.max(this.newest ?? NEVER, last - unit);
    this.#recent.push({ count: prints.length, last });
    for (this.#count += prints.length; this.#count > KEPT; ) {
      const oldest = this.#recent.shift();
      this.#count -= oldest?.count ?? 0;
      this.#forgotten = oldest?.last ?? NEVER;
    }
  }

  /** For a listing that began at `since` and has been read to its end. */
  final(since: number | undefined): number | undefined {
    if (this.newest === undefined) return since;
    const settled = (this.began ?? Number.POSITIVE_INFINITY) - COMMIT_LAG;
    // A long run of one date is read twice, and not at every poll for ever.
    if (this.isOrdered && this.newest === since && this.#forgotten === this.#last && this.#last < settled)
      return this.#last;
    const lagged = this.isOrdered ? Math.max(settled, this.#forgotten) : settled;
    return Math.max(since ?? NEVER, Math.min(this.newest, lagged));
  }
}

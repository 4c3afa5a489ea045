import { hasMore, type Step, stepByDate } from './date-steps.ts';
import { NEVER, toMicros, toText } from './dates.ts';
import { hasStatus, Listing } from './listing.ts';
import { type Page, Pages, type Reading } from './pages.ts';
import type { Remote } from './remote.ts';
import { fingerprintOf, Seen } from './seen.ts';
import { type Checkpoint, UpstreamError } from './source.ts';
import { Watermark } from './watermark.ts';

/** The later ones are for getting past a point that smaller pages cannot. */
const PAGE_SIZES = [1000, 10_000, 100_000] as const;
/** Of one listing. Each but the first two must have brought new objects. */
const MAX_SETBACKS = 20;
const MAX_EMPTY_PAGES = 200;
const BAD_CURSOR = [400, 404, 409, 410, 416, 422];

const OBSTACLES = {
  stuck: 'it gives no working "next", and "added_after" does not get past objects that share one date',
  unordered: 'it gives no working "next", and its pages are not in date order',
  undated: 'it gives neither a working "next" nor dates',
  unfiltered: 'it gives no working "next", and refuses "added_after"',
};
type Obstacle = keyof typeof OBSTACLES;

/** One reading of a collection, to its end: by `next` where that works, and else by dates. */
export class CollectionReading {
  readonly #host: string;
  readonly #start: Checkpoint;
  readonly #listing: Listing;
  readonly #seen: Seen;
  readonly #pages: Pages;
  /** The `added_after` of the URL, of this reading, and of the listing under way. */
  readonly #earliest: number | undefined;
  #since: number | undefined;
  #after: number | undefined;
  #watermark = new Watermark();
  #limit: number = PAGE_SIZES[0];
  #setbacks = 0;
  #countAtSetback = 0;
  #hasSaidMore = false;
  #hasLostCursor = false;

  constructor(remote: Remote, url: URL, start: Checkpoint, everyVersion: boolean) {
    this.#host = url.host;
    this.#start = start;
    this.#listing = new Listing(remote, url, everyVersion, [...(start.refused ?? [])]);
    this.#seen = new Seen(start.seen);
    this.#pages = new Pages(this.#listing, this.#seen, start);
    this.#earliest = toMicros(url.searchParams.get('added_after'));
    this.#since = this.#after = toMicros(start.added_after) ?? this.#earliest;
  }

  async *read(): Reading<void> {
    let furthest = NEVER;
    for (let page = yield* this.#firstPage(); ; ) {
      const step = yield* this.#follow(page);
      if (step === 'end') break;
      const after = typeof step === 'string' ? NEVER : (step.query.after ?? NEVER);
      if (typeof step === 'string' || after <= (this.#after ?? NEVER)) {
        page = yield* this.#tryAgain(typeof step === 'string' ? step : 'stuck');
        continue;
      }
      if (after > furthest) [furthest, this.#setbacks] = [after, 0];
      [page, this.#after] = [step, after];
      yield* this.#pages.flush(this.#checkpoint());
    }
    const added_after = toText(this.#watermark.final(this.#after));
    yield* this.#pages.flush(this.#checkpoint({ added_after, seen: this.#seen.latest() }));
  }

  #checkpoint(more: Checkpoint = {}): Checkpoint {
    const { refused } = this.#listing;
    const all = {
      added_after: toText(this.#after),
      refused: refused.length > 0 ? [...refused] : undefined,
      ...more,
    };
    return Object.fromEntries(Object.entries(all).filter(([, value]) => value !== undefined));
  }

  async *#firstPage(): Reading<Page> {
    const { next, newest, began } = this.#start;
    if (next !== undefined) {
      const page = yield* this.#readCursor(next, 500);
      if (page?.prints.length) {
        this.#watermark = new Watermark(toMicros(newest), toMicros(began));
        return page;
      }
    }
    if (await this.#listing.offersMore({ after: this.#after, limit: this.#limit }))
      this.#since = this.#after = this.#earliest;
    return yield* this.#pages.read({ after: this.#after, limit: this.#limit });
  }

  async *#readCursor(next: string, ...alsoBad: number[]): Reading<Page | undefined> {
    try {
      return yield* this.#pages.read({ after: this.#after, next, limit: this.#limit });
    } catch (error) {
      if (hasStatus(error, ...BAD_CURSOR, ...alsoBad)) return undefined;
      throw error;
    }
  }

  /** Follows `next` from this page as far as it leads, and then takes one step by date if more remains. */
  async *#follow(first: Page): Reading<Step | Obstacle> {
    const met = new Set<string>();
    let [filled, emptyPages] = [first, 0];
    for (let page = first; ; ) {
      const { prints, next, query } = page;
      // medallion gives one cursor for all pages, so only a page that comes again shows a loop.
      const mark = fingerprintOf(new TextEncoder().encode(prints.join('') || next));
      emptyPages = prints.length > 0 ? 0 : emptyPages + 1;
      if (met.has(mark) || emptyPages > MAX_EMPTY_PAGES) return yield* this.#step(filled);
      met.add(mark);
      this.#watermark.note(page);
      if (prints.length > 0) filled = page;
      this.#hasSaidMore ||= page.more !== undefined;

      if (page.more === false || (page.more === undefined && next === undefined)) {
        // An expired cursor may look like the end.
        if (page !== filled && filled.more && filled.dates) return yield* this.#step(filled);
        return (yield* this.#hidesMore(page)) ? yield* this.#step(page) : 'end';
      }
      if (next === undefined) return yield* this.#step(filled);
      // Such a cursor moves at each use, so coming back to it would skip the page that was not stored.
      if (query.next !== undefined && query.next !== next) {
        const { newest, began } = this.#watermark;
        yield* this.#pages.flush(this.#checkpoint({ next, newest: toText(newest), began: toText(began) }));
      }
      const following = yield* this.#readCursor(next);
      if (following) page = following;
      else if (this.#hasLostCursor) return yield* this.#step(filled);
      else {
        // Beginning again needs no trust in the order of pages.
        this.#hasLostCursor = true;
        return 'stuck';
      }
    }
  }

  /** An absent `more` means false, but some servers never send it. */
  async *#hidesMore(page: Page): Reading<boolean> {
    const { more, query, prints, dates } = page;
    if (more === false || this.#hasSaidMore || query.next !== undefined) return false;
    if (prints.length === query.limit) return true;
    if (!dates || this.#listing.refused.includes('added_after')) return false;
    return yield* hasMore(this.#pages, page, dates);
  }

  async *#step(page: Page): Reading<Step | Obstacle> {
    if (!page.dates) return 'undated';
    if (!this.#watermark.isOrdered) return 'unordered';
    // A step could only lead back into the same run, and would drop older objects if the newest come first.
    if (page.query.next !== undefined && !this.#watermark.hasRisen && page.more && page.next) return 'stuck';
    const canFilter = (): boolean => !this.#listing.refused.includes('added_after');
    const search = this.#limit === PAGE_SIZES.at(-1);
    const step = canFilter() && (yield* stepByDate(this.#pages, page, page.dates, search));
    return step && canFilter() ? step : 'unfiltered';
  }

  /** Begins the listing again with larger pages, which also gets past a change that was made meanwhile. */
  async *#tryAgain(obstacle: Obstacle): Reading<Page> {
    if (obstacle === 'unordered') this.#after = this.#since;
    yield* this.#pages.flush(this.#checkpoint());
    // What was read before passes quickly, so a cursor that expires gets further each time.
    const hasGained = this.#seen.count > this.#countAtSetback;
    this.#countAtSetback = this.#seen.count;
    if (++this.#setbacks > (hasGained ? MAX_SETBACKS : PAGE_SIZES.length - 1)) {
      const point = this.#after === undefined ? '' : ` after ${toText(this.#after)}`;
      throw new UpstreamError(
        `${this.#host} has more objects${point} that cannot be read: ${OBSTACLES[obstacle]}`,
      );
    }
    this.#limit = PAGE_SIZES.find((size) => size > this.#limit) ?? this.#limit;
    this.#watermark = new Watermark(undefined, this.#watermark.began);
    return yield* this.#pages.read({ after: this.#after, limit: this.#limit });
  }
}

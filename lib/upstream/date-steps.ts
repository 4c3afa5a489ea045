import { type Dates, NEVER } from './dates.ts';
import type { Page, Pages, Reading } from './pages.ts';

/** The page that follows, or why there is none. */
export type Step = Page | 'end' | 'stuck' | 'unordered';

/** For a server that leaves `more` out: whether anything lies at or after the page's last date. */
export async function* hasMore(pages: Pages, page: Page, { last, unit }: Dates): Reading<boolean> {
  const known = new Set(page.prints);
  for (const after of [last - 1, last + unit - 1]) {
    if (page.query.after !== undefined && after <= page.query.after) continue;
    const { prints } = yield* pages.read({ after, limit: page.query.limit });
    const final = prints.at(-1);
    if (final !== undefined && !known.has(final)) return true;
  }
  return false;
}

/** Some servers say `more` of every full page. If so, the page without its first object gains no other. */
async function* isLast(pages: Pages, page: Page, { first, unit }: Dates, tail: Page): Reading<boolean> {
  const endsShort = !tail.more && tail.prints.length < page.prints.length;
  if (Number.isNaN(first)) return endsShort;
  const { prints } = yield* pages.read({ after: first + unit - 1, limit: page.query.limit });
  if (prints.length === 0) return endsShort;
  return prints.at(-1) === page.prints.at(-1) && prints.length < page.prints.length;
}

/**
 * Goes on from a page by `added_after`. Asking for what follows its last date would skip the objects that share
 * that date, so a step counts only if its answer still holds the page's last object, and something after it.
 * With `search`, it looks for such a time among those that a cut-off date stands for.
 */
export async function* stepByDate(pages: Pages, page: Page, dates: Dates, search: boolean): Reading<Step> {
  const anchor = page.prints.at(-1) as string;
  const { after: asked = NEVER, next, limit } = page.query;
  const earliest = Math.max(asked, dates.last - Math.max(dates.unit, 1000));
  let [tooEarly, tooLate] = [NEVER, dates.last + dates.unit];
  for (let after = Math.max(asked, dates.last - 1); ; ) {
    const isSame = after === asked && next === undefined;
    const step = isSame ? page : yield* pages.read({ after, limit });
    const place = step.prints.lastIndexOf(anchor);
    if (place >= 0 && step.dates && step.dates.first > dates.last) return 'unordered';
    if (place >= 0 && place < step.prints.length - 1) return step;
    const isFirstTry = tooEarly === NEVER;
    // After a cursor, the page may lie deep inside a run of one date.
    const fallsShort = next !== undefined && step.more && (step.dates?.last ?? Number.NaN) <= dates.last;
    if (place < 0 && fallsShort && step.next !== undefined && earliest > asked) {
      // A new cursor from the run's start has less far to go before it expires.
      return after <= dates.last - dates.unit ? step : yield* pages.read({ after: earliest, limit });
    }
    if (place >= 0 || fallsShort) {
      if (place >= 0 && isFirstTry && (yield* isLast(pages, page, dates, step))) return 'end';
      if (!search) return 'stuck';
      tooEarly = after;
    } else {
      if (after <= earliest) return 'unordered';
      tooLate = after;
    }
    after = tooEarly === NEVER ? earliest : Math.floor((tooEarly + tooLate) / 2);
    if (after === tooEarly) return 'stuck';
  }
}

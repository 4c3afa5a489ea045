import { expect, test } from 'vitest';
import { ChangeTally, pageFrom } from '../../../lib/tracker/retests/diff/tally.ts';

function tallyOf(items, depth) {
  const tally = new ChangeTally(depth);
  for (const item of items) tally.add(item);
  return tally;
}

test('a tally that just reaches a page gives the same page as a whole one', () => {
  const kinds = ['gone', 'new', 'unchanged', 'gone', 'changed', 'gone'] as const;
  const all = Array.from({ length: 60 }, (_, n) => ({ change: kinds[n % kinds.length], n }));
  for (let page = 1; page <= 9; page++) {
    const query = { page, page_size: 7 };
    const shown = pageFrom(tallyOf(all, page * 7), query);
    expect(shown).toEqual(pageFrom(tallyOf(all, all.length), query));
    expect(shown.total).toBe(50);
  }
});

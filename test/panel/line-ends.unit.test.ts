import { expect, test } from 'vitest';
import { keepLineEnds, withPlainEnds } from '../../lib/panel/app/ui/line-ends.ts';

const MIXED = 'head\r\nsecond\r\n\r\nbody\nbar 1%\rbar 2%\rend';

test.each([
  ['nothing', MIXED, MIXED],
  ['two distant characters', MIXED, 'Head\r\nsecond\r\n\r\nbody\nbar 1%\rbar 3%\rend'],
  ['every line', MIXED, MIXED.toUpperCase()],
  ['a new line', MIXED, 'head\r\nsecond\r\nthird\r\n\r\nbody\nmore\nbar 1%\rbar 2%\rend'],
  ['a new first line', MIXED, `top\r\n${MIXED}`],
  ['a new last line', MIXED, `${MIXED}\rmore\r`],
  ['a deleted line', MIXED, 'head\r\nsecond\r\n\r\nbar 1%\rbar 2%\rend'],
  ['a deleted line beside a changed one', MIXED, 'head\r\nsecond\r\n\r\nbar 9%\rbar 2%\rend'],
  ['joined lines', MIXED, 'head\r\nsecond\r\n\r\nbodybar 1%\rbar 2%\rend'],
  ['a split line', MIXED, 'head\r\nsecond\r\n\r\nbo\ndy\nbar 1%\rbar 2%\rend'],
  ['one kind of end', 'a\r\nb', 'a\r\nc\r\nb\r\n'],
  ['no end', 'a', 'a\nb'],
  ['everything deleted', MIXED, ''],
])('an edit of %s keeps the other line ends', (_, original, wanted) => {
  expect(keepLineEnds(original, withPlainEnds(wanted))).toBe(wanted);
});

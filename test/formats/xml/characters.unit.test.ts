import { expect, test } from 'vitest';
import { replaceForbidden, unescapeAttribute, unescapeText } from '../../../lib/formats/xml/characters.ts';

// Eleven units long, so that each one falls on the edge of a slice somewhere.
const long = (piece: string) => piece.padEnd(11, 'x').repeat(10_000);

test('forbidden characters are replaced throughout a long text, and pairs stay whole', () => {
  expect(replaceForbidden(long('\0\t\uDC00😀\uD800é\uFFFE\uE000'))).toBe(
    long('\uFFFD\t\uFFFD😀\uFFFDé\uFFFD\uE000'),
  );
});

test('line ends are normalised throughout a long text', () => {
  const source = long('\r\r\n\t\n&#13;a');
  expect(unescapeText(source)).toBe('\n\n\t\n\ra'.repeat(10_000));
  expect(unescapeAttribute(source)).toBe('    \ra'.repeat(10_000));
});

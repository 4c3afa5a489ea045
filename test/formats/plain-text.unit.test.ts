import { expect, test } from 'vitest';
import { plainTextOf } from '../../lib/formats/markdown/plain-text.ts';

test.each([
  ['## A *b* ~~c~~\n\n---\n\n> d &amp; \\*e\\*\nf', 'A b c\n\nd & *e*\nf'],
  ['3. one\n   - inner\n4. two', '3. one\n  • inner\n4. two'],
  ['```\n  **kept**\n```', '  **kept**'],
  ['| a | b |\n| - | - |\n| `1` | 2 |', 'a | b\n1 | 2'],
  ['https://example.com/ü <a@example.com>', 'https://example.com/ü a@example.com'],
  ['![a](attachment:1)\n\n[the log](attachment:2)', 'the log'],
  ['<b>x</b>', '<b>x</b>'],
])('%j is plain text', (markdown, text) => {
  expect(plainTextOf(markdown)).toBe(text);
});

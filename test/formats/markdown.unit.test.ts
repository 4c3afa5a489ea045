import { expect, test } from 'vitest';
import { parseMarkdown } from '../../lib/formats/markdown/parse.ts';

const text = (value) => ({ type: 'text', text: value });
const paragraph = (...children) => ({ type: 'paragraph', children });

test.each([
  ['<b>x</b> [a](javascript:x) example.com', paragraph(text('<b>x</b> [a](javascript:x) example.com'))],
  ['![shot](attachment:7)', paragraph({ type: 'attachment', id: 7, caption: 'shot' })],
  [
    '![far](https://example.com/a)',
    paragraph({ type: 'link', href: 'https://example.com/a', children: [text('far')] }),
  ],
  ['\uFEFF```http\r\nGET /\r\n```', { type: 'code', language: 'http', text: 'GET /' }],
  [
    '3. a\n   - b',
    {
      type: 'list',
      start: 3,
      items: [[paragraph(text('a')), { type: 'list', items: [[paragraph(text('b'))]] }]],
    },
  ],
  [
    '| a |\n| -: |\n| b |',
    {
      type: 'table',
      head: [{ align: 'right', children: [text('a')] }],
      rows: [[{ align: 'right', children: [text('b')] }]],
    },
  ],
])('reads %j', (source, block) => {
  expect(parseMarkdown(source)).toEqual([block]);
});

test('endless nesting keeps its text', () => {
  const marks = '*'.repeat(20_000);
  expect(JSON.stringify(parseMarkdown(`${marks}deep${marks}`))).toContain('deep');
});

test.each(['[a] ', '![a] '])('a long address is not repeated without end by %j', (use) => {
  const source = `[a]: https://example.com/${'x'.repeat(1900)}\n\n${use.repeat(2000)}`;
  const [{ children }] = parseMarkdown(source);
  expect(children.filter(({ type }) => type === 'link')).toHaveLength(use === '[a] ' ? 26 : 31);
  expect(children.at(-1)).toEqual(text('a'));
});

import { expect, test } from 'vitest';
import { withNames } from '../../../lib/tracker/library/placeholders.ts';

const fill = (description, client) =>
  withNames({ title: 'A', description, fields: {} }, { client, name: 'Spring' }, []).description;

test.each([
  [
    "[client]'s site in [engagement], for [Client]",
    'Smith & Co',
    "Smith & Co's site in Spring, for Smith & Co",
  ],
  [
    '[host], [URL], [address], [email] and [finding]',
    'Acme',
    '[host], [URL], [address], [email] and [finding]',
  ],
  ['[client] and [engagement]', null, '[client] and Spring'],
  ['[client]', '  ', '[client]'],
  ['At [client]', 'A\n*B* [x](y) $&', String.raw`At A \*B\* \[x](y) $&`],
  ['[client] won, as [client]', '1. FC', String.raw`1\. FC won, as 1. FC`],
  ['At [client]', '[engagement]', String.raw`At \[engagement]`],
  ['`O=[client]`\n```\nO=[client]\n```\n[client]', 'A*', '`O=A*`\n```\nO=A*\n```\nA\\*'],
  ['```ini\n[client]\nuser=root\n```', 'Acme', '```ini\n[client]\nuser=root\n```'],
  [
    'https://a.example/[client] [client](https://a.example)',
    'Acme',
    'https://a.example/[client] [client](https://a.example)',
  ],
  ['[[client]](https://a.example)', 'Acme', '[Acme](https://a.example)'],
])('%j for %j', (text, client, filled) => {
  expect(fill(text, client)).toBe(filled);
});

test('custom fields are filled by their type', () => {
  const custom = ['text', 'markdown', 'choice'].map((type) => ({ name: type, type }));
  const fields = { text: '[client]', markdown: '[client]', choice: '[client]' };
  expect(withNames({ title: 'A', fields }, { client: 'A*' }, custom).fields).toEqual({
    text: 'A*',
    markdown: 'A\\*',
    choice: '[client]',
  });
});

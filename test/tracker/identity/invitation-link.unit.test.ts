import { expect, test } from 'vitest';
import { linkTo } from '../../../lib/tracker/invitations/link.ts';

test.each([
  [undefined, 'http://10.0.0.1:9000', undefined, 'http://10.0.0.1:9000'],
  [undefined, 'http://10.0.0.1:9000', 'https://a.example/tools/parapet/', 'https://a.example/tools/parapet'],
  ['a.example', 'https://a.example', 'https://me:secret@a.example/parapet?x#y', 'https://a.example/parapet'],
  [
    'https://a.example/parapet',
    'https://a.example/parapet',
    'http://127.0.0.1:9000',
    'https://a.example/parapet',
  ],
])('with the domain %s, at %s, for a caller who uses %s', (domain, baseUrl, callersUrl, expected) => {
  expect(linkTo('T', { domain }, { baseUrl }, callersUrl)).toBe(`${expected}/#/invitation?token=T`);
});

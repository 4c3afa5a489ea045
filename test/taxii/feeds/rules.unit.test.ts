import { expect, test } from 'vitest';
import { backOffSecs } from '../../../lib/taxii/feeds/back-off.ts';
import { changedSource } from '../../../lib/taxii/feeds/source.ts';
import { shownUrl } from '../../../lib/taxii/feeds/urls.ts';

test.each([
  [1, [1, 2, 4, 30, 30]],
  [300, [10, 20, 40, 300, 300]],
  [86_400, [10, 20, 40, 3600, 3600]],
])('a feed with an interval of %i s backs off by %j', (interval, waits) => {
  expect([1, 2, 3, 10, 5000].map((failures) => backOffSecs(interval, failures))).toEqual(waits);
});

test('Retry-After lengthens a wait, up to a day', () => {
  expect([0, 120, 1e12].map((asked) => backOffSecs(60, 1, asked))).toEqual([10, 120, 86_400]);
});

const UUID = '3b241101-e2bb-4255-8caf-4136c566a962';

test.each([
  ['', ''],
  ['?match[type]=indicator&limit=5', '?match[type]=indicator&limit=5'],
  ['?k=abc&format=stix&sig=a=b', '?k=***&format=stix&sig=***'],
  ['?s3cret', '?***'],
  ['?czNjcmV0cw==', '?***'],
  ['?typed=s3cret', '?typed=***'],
  ['/9f86d081884c7d659a2feaa0c55ad015/recent.json?k=abc', '/***/recent.json?k=***'],
  ['/3b241101-e2bb-4255-8caf-4136c566a962.json', '/***.json'],
  ...['/enterprise-attack-2024-complete.json', `/${UUID}/collections/${UUID}/`].map((path) => [path, path]),
])('the ending %j is shown as %j, which can be sent back', (query, shown) => {
  const url = `https://a.example/feed${query}`;
  expect(shownUrl(url)).toBe(`https://a.example/feed${shown}`);
  expect(changedSource({ url }, { url: shownUrl(url) })).toEqual({ url });
});

test('credentials leave the URL, and stay with their origin', () => {
  const old = changedSource(undefined, { url: 'https://me:p%40ss%@a.example/x?key=s3cret#top' });
  expect(old).toEqual({ url: 'https://a.example/x?key=s3cret', username: 'me', password: 'p@ss%' });
  expect(changedSource(old, { url: 'https://a.example/y?key=***' })).toEqual({
    ...old,
    url: 'https://a.example/y?key=s3cret',
  });
  expect(changedSource(old, { username: null, password: null, token: 't' })).toEqual({
    url: old.url,
    token: 't',
  });
  for (const url of ['https://b.example/x', 'http://a.example/x', 'https://a.example:8443/x']) {
    expect(changedSource(old, { url })).toEqual({ url });
    expect(() => changedSource(old, { url: `${url}?key=***` })).toThrow('give the value itself');
  }
});

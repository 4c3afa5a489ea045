import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { portableFetcher } from '../../lib/platform/fetcher.ts';
import { json, read, rowsAt, serve, spaced, taxii } from './mock.ts';

const EXACT = '{ "id": "x--1",\n "n": [9007199254740993, 1.10, "\\u00e9é"] }';
const BUNDLE = `{"type":"bundle","objects":[${EXACT}]}`;

function endless(response, head: string, part: string) {
  const write = () => response.destroyed || response.write(part.repeat(1000), write);
  response.write(head, write);
}

test.each([
  ['plain', BUNDLE, {}],
  ['with a byte order mark, labelled as HTML', `\ufeff${BUNDLE}`, { 'Content-Type': 'text/html' }],
  ['as .gz', gzipSync(BUNDLE), {}],
  ['as .gz and packed again', gzipSync(gzipSync(BUNDLE)), { 'Content-Encoding': 'gzip' }],
])('a bundle keeps its bytes: %s', async (_, body, headers) => {
  const { origin } = await serve((_, response) => response.writeHead(200, headers).end(body));
  for (const options of [{}, { fetcher: portableFetcher }])
    expect(await read(`${origin}/feed`, {}, options)).toMatchObject({ texts: [EXACT], error: undefined });
});

test.each([
  ['ETag', 'if-none-match', '"v1"'],
  ['Last-Modified', 'if-modified-since', 'Mon, 01 Jan 2024 00:00:00 GMT'],
])('an unchanged bundle is not read again, by its %s', async (header, condition, value) => {
  const objects = [...rowsAt(spaced(2500)).map(({ object }) => object), { type: 'marking-definition' }];
  const { origin } = await serve((url, response, request) => {
    if (url.pathname !== '/collections/all') return json(response, {}, 404);
    response.writeHead(request.headers[condition] === value ? 304 : 200, { [header]: value });
    response.end(JSON.stringify({ type: 'bundle', objects }));
  });
  const url = `${origin}/collections/all`;
  const part = await read(url, {}, { batches: 2 });
  expect([part.texts.length, part.texts[0], part.checkpoint]).toEqual([
    2000,
    '{"type":"marking-definition"}',
    {},
  ]);
  const { ids, checkpoint } = await read(url);
  expect(ids).toHaveLength(2501);
  expect(await read(url, checkpoint)).toMatchObject({ ids: [], checkpoint, error: undefined });
});

test.each<[string, (response) => unknown]>([
  ['no answer within 0.2 s', () => {}],
  ['stalled', (response) => response.write('{"objects":[')],
  [
    'stalled',
    (response) => {
      const timer = setInterval(() => response.write(' '), 5);
      response.on('close', () => clearInterval(timer));
    },
  ],
  ['an object of more than', (response) => endless(response, '{"objects":["', 'x'.repeat(100))],
  ['larger than the limit', (response) => endless(response, '{"objects":[', `"${'x'.repeat(1000)}",`)],
  ['more than 5000 objects', (response) => endless(response, '{"objects":[', '{},')],
  ['larger than the limit', (response) => response.end(gzipSync(Buffer.alloc(2e7, ' ')))],
  ['cut off', (response) => response.write('{"objects":[{}', () => response.destroy())],
  ['ends early', (response) => response.end('{"objects":[{}')],
  ['cut-off gzip', (response) => response.end(gzipSync(BUNDLE).subarray(0, 40))],
  ['sign-in page', (response) => response.end('\n<!doctype html><form>')],
  ['not a STIX bundle', (response) => json(response, { error: 'no' })],
  ['asks for credentials (HTTP 401)', (response) => json(response, {}, 401)],
  ['redirects more than', (response) => response.writeHead(302, { Location: '/again' }).end()],
])('a bad answer is an error, moves nothing and is hung up on: %s (%#)', async (message, answer) => {
  let open = 0;
  const { url, origin } = await serve((_, response) => {
    open++;
    answer(response.on('close', () => open--));
  });
  const waits = /stalled|no answer/.test(message) && {
    [message === 'stalled' ? 'paceSecs' : 'replySecs']: 0.2,
  };
  const limits = { ...waits, objectBytes: 1e6, bodyBytes: 3e6, pageObjects: 5000, bundleObjects: 5000 };
  for (const address of [url, `${origin}/bundle.json`]) {
    const { error, checkpoint } = await read(address, {}, { limits });
    expect([error?.name, error?.message, checkpoint]).toEqual([
      'UpstreamError',
      expect.stringContaining(message),
      {},
    ]);
  }
  await expect.poll(() => open, { interval: 5 }).toBe(0);
});

test.each([429, 503])(
  'after %i, a short Retry-After is waited for and a long one is passed on',
  async (status) => {
    const waits = ['0', '0', undefined, 'Mon, 01 Jan 2024 01:00:00 GMT'];
    const handle = taxii(rowsAt(spaced(15)));
    const { url } = await serve((url, response) => {
      const wait = waits.shift();
      if (!wait) return handle(url, response);
      json(response, {}, status, { 'Retry-After': wait, Date: 'Mon, 01 Jan 2024 00:00:00 GMT' });
    });
    const { ids, error } = await read(url);
    expect([ids.length, error.status, error.retryAfterSecs]).toEqual([10, status, 3600]);
  },
);

test('a signal ends a stalled request and a wait', async () => {
  const stop = { stalled: new AbortController(), waiting: new AbortController() };
  const { origin } = await serve((url, response) =>
    url.pathname === '/stalled'
      ? stop.stalled.abort('left')
      : json(response, {}, 429, { 'Retry-After': '9' }),
  );
  const onWait = () => setTimeout(() => stop.waiting.abort('left'));
  for (const [name, { signal }] of Object.entries(stop))
    expect((await read(`${origin}/${name}`, {}, { signal, onWait })).error).toBe('left');
});

test("a server's or root's URL is explained, and a short link to a collection is followed", async () => {
  const handle = taxii(rowsAt(spaced(15)));
  const { origin, url } = await serve((asked, response) =>
    asked.pathname === '/short' ? response.writeHead(302, { Location: url }).end() : handle(asked, response),
  );
  for (const path of ['/taxii2/', '/api/v21/', '/api/v21/collections/'])
    expect((await read(origin + path)).error.message).toContain("give a collection's");
  expect((await read(`${origin}/short`)).ids).toHaveLength(15);
});

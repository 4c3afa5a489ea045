import { get } from 'node:http';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { useServer } from '../support/server.ts';

const server = useServer();

const textOf = async (path) => (await fetch(`${server.url}/${path}`)).text();
const linksIn = (page) => [...page.matchAll(/(?:src|href)="([^"]+)"/g)].map(([, link]) => link);

test('the page and its files come from this server, under a strict policy', async () => {
  const page = await fetch(server.url);
  const policy = page.headers.get('Content-Security-Policy');
  expect(policy).toMatch(/default-src 'none'.*script-src 'self';.*frame-ancestors 'none'/);
  expect(policy).not.toMatch(/unsafe|\*|https?:/);
  expect(page.headers.get('Cache-Control')).toBe('no-store');

  const types = [];
  for (const link of linksIn(await page.text())) {
    expect(link).toMatch(/^panel\/[\w.-]+$/);
    const file = await fetch(`${server.url}/${link}`);
    const plain = await fetch(file.url, { headers: { 'Accept-Encoding': 'identity' } });
    expect(file.headers.get('Cache-Control')).toContain('immutable');
    expect(plain.headers.get('Content-Encoding')).toBeNull();
    expect(await file.text()).toBe(await plain.text());
    types.push(file.headers.get('Content-Type').split(';')[0]);
  }
  expect(types).toEqual(['image/svg+xml', 'text/css', 'text/javascript']);
});

test('the first load is under 150 KiB gzipped, and views are loaded on demand', async () => {
  const page = await textOf('');
  const files = new Set(linksIn(page));
  let bytes = gzipSync(page).length;
  let lazy = 0;
  for (const path of files) {
    const text = await textOf(path);
    bytes += gzipSync(text).length;
    for (const [, name] of text.matchAll(/(?:from|import)"\.\/([\w.-]+)"/g)) files.add(`panel/${name}`);
    lazy += text.split('import("./').length - 1;
  }
  expect(bytes).toBeLessThan(150 * 1024);
  expect(lazy).toBeGreaterThan(2);
});

test.each(['missing.js', 'constructor', '..%2Fpackage.json'])('/panel/%s is not found', async (name) => {
  expect((await fetch(`${server.url}/panel/${name}`)).status).toBe(404);
});

test('a server on loopback does not serve the page under a foreign name', async () => {
  const status = await new Promise((resolve) =>
    get(server.url, { headers: { Host: 'rebound.example' } }, (reply) => resolve(reply.resume().statusCode)),
  );
  expect(status).toBe(403);
});

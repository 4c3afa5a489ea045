import { describe, expect, test } from 'vitest';
import { expectRefusal } from '../../support/tracker.ts';
import { useEndpoints } from './client.ts';
import { har, postman, shopYaml, swagger } from './documents.ts';

const t = useEndpoints();

async function imported(document, asset?, fields = {}) {
  return t.owner.post(`${await t.newAsset(asset)}/bulk`, { document, ...fields });
}

function nested(depth) {
  return JSON.parse('['.repeat(depth) + ']'.repeat(depth));
}

describe('endpoints', () => {
  test('are added, changed and deleted', async () => {
    const list = await t.newAsset();
    const created = await t.owner.post(list, {
      method: 'post',
      path: 'users',
      summary: 'Add',
      parameters: { dry: true },
      headers: ['X-A: 1:2', { name: 'x-a', value: 3 }],
      request_body: { name: 'x' },
    });
    expect(created).toMatchObject({
      method: 'POST',
      path: '/users',
      parameters: [{ name: 'dry', in: 'query', value: 'true' }],
      headers: { 'X-A': '1:2, 3' },
      request_body: '{"name":"x"}',
      content_type: 'application/json',
      tested: false,
    });
    const one = `/api-endpoints/${created.id}`;
    const changed = { ...created, tested: true, summary: null, headers: {} };
    expect(await t.owner.patch(one, { tested: true, summary: null, headers: null })).toEqual(changed);
    expect(await t.owner.patch(one, {})).toEqual(changed);
    expect(await t.owner.get(one)).toEqual(changed);
    await t.owner.delete(one);
    await expectRefusal(t.owner.send('GET', one), 404, /not found/);
  });

  test('are filtered and sorted', async () => {
    const list = await t.newAsset();
    const items = [
      { path: '/b', tested: true },
      { path: '/a', method: 'PUT', notes: '100%' },
      { path: '/c' },
    ];
    await t.owner.post(`${list}/bulk`, { items });
    const paths = async (query) => (await t.owner.get(`${list}?${query}`)).items.map(({ path }) => path);
    expect(await paths('')).toEqual(['/b', '/a', '/c']);
    expect(await paths('sort=-path&tested=false')).toEqual(['/c', '/a']);
    expect(await paths('method=put,delete')).toEqual(['/a']);
    expect(await paths('q=%25')).toEqual(['/a']);
    expect(await paths('path=/c')).toEqual(['/c']);
  });

  test('are unique, and a failed bulk call leaves nothing', async () => {
    const list = await t.newAsset();
    await t.owner.post(list, { path: '/a' });
    const { id } = await t.owner.post(list, { path: '/b' });
    await expectRefusal(t.owner.send('POST', list, { method: 'get', path: '/a' }), 409, /GET \/a/);
    await expectRefusal(t.owner.send('PATCH', `/api-endpoints/${id}`, { path: '/a' }), 409, /GET \/a/);
    for (const [path, status] of [
      ['/a', 409],
      ['/c', 409],
      ['', 400],
    ]) {
      const items = [{ path: '/c' }, { path }];
      await expectRefusal(t.owner.send('POST', `${list}/bulk`, { items }), status, /items\[1\]/);
    }
    expect((await t.owner.get(list)).total).toBe(2);
  });

  test.each([
    [{ method: 'GET /' }, /^method/],
    [{ path: '/a\nb' }, /^path/],
    [{ path: 'https://example.com/a' }, /without the host/],
    [{ headers: { 'X-A': 'a\r\nX-B: b' } }, /line breaks/],
    [{ headers: { '\ud800': 'a' } }, /headers\[0\].name/],
    [{ parameters: [{ name: 'a b', in: 'header' }] }, /parameters\[0\].name/],
    [{ parameters: [{ name: 'a', in: 'cookie', value: '\n' }] }, /line breaks/],
    [{ parameters: Array(501).fill('a') }, /at most 500/],
    [{ request_body: 'a\0' }, /NUL/],
    [{ request_body: nested(65) }, /deeper than 64/],
    [{ verb: 'GET' }, /unknown field "verb"/],
  ])('refuse bad field %#', async (fields, cause) => {
    await expectRefusal(t.owner.send('POST', await t.newAsset(), { path: '/', ...fields }), 400, cause);
  });
});

describe('importing', () => {
  test('OpenAPI 3 follows local references, survives cycles and names the rest', async () => {
    const { format, items, warnings } = await imported(shopYaml);
    expect(format).toBe('openapi');
    const id = { name: 'id', in: 'path', value: '42', type: 'integer', required: true };
    expect(items).toMatchObject([
      { method: 'GET', path: '/orders/{id}', base_path: '/v2', summary: 'One order', auth: 'none' },
      { method: 'PUT', parameters: [id], content_type: 'application/json', auth: 'bearer' },
    ]);
    expect(items[0].parameters.map(({ value }) => value)).toEqual(['42', undefined, '007']);
    expect(JSON.parse(items[1].request_body)).toEqual({ gift: false, price: 9.5, code: '12', parts: [] });
    expect(warnings).toEqual([
      expect.stringMatching(/common.yaml.*not followed/),
      expect.stringMatching(/Loop.*leads nowhere/),
    ]);
  });

  test("an asset's own path outranks the document's", async () => {
    const { items } = await imported(shopYaml, 'https://api.example.com/gateway/');
    const { command } = await t.owner.get(`/api-endpoints/${items[0].id}/curl`);
    expect(command).toContain("'https://api.example.com/gateway/orders/42?zip=007'");
  });

  test.each([
    ['an object', swagger],
    [
      'text with a byte order mark and CRLF',
      `\ufeff${JSON.stringify(swagger, null, 1).replaceAll('\n', '\r\n')}`,
    ],
  ])('OpenAPI 2 as %s', async (_, document) => {
    expect((await imported(document)).items).toMatchObject([
      { base_path: '/api', request_body: 'user=a+b', content_type: 'application/x-www-form-urlencoded' },
      { request_body: '{"text":"string"}', parameters: [], auth: 'API key X-Key in header' },
    ]);
  });

  const recording = har(
    { url: 'https://cdn.example.net/a?from=cdn' },
    { url: 'https://cdn.example.net/b' },
    {
      url: 'https://api.example.com/a?x=1%262#top',
      headers: [
        { name: ':authority', value: 'api.example.com' },
        { name: 'Content-Length', value: '0' },
        { name: 'bad name', value: '' },
        { name: 'Authorization', value: 'Bearer abc' },
      ],
    },
    { method: 'POST', url: 'https://api.example.com/../c', postData: { mimeType: 'image/png', text: '\0' } },
    { url: 'data:text/plain,hi' },
  );

  test("HAR prefers the asset's host, and says what it left out", async () => {
    const { items, skipped, warnings } = await imported(recording);
    expect(items.map(({ path }) => path)).toEqual(['/a', '/b', '/../c']);
    expect(items[0]).toMatchObject({ parameters: [{ name: 'x', value: '1&2' }], auth: 'bearer' });
    expect(items[0].headers).toEqual({ Authorization: 'Bearer abc' });
    expect(items[2]).toMatchObject({ request_body: null, content_type: 'image/png' });
    expect(skipped).toBe(1);
    expect(warnings.join('\n')).toMatch(
      /cdn.example.net.*\n.*"bad name" in headers.*\n.*request_body.*\n.*HTTP URL/,
    );
  });

  test('host keeps the requests to one host', async () => {
    const { items } = await imported(recording, undefined, { host: 'API.example.com' });
    expect(items.map(({ path }) => path)).toEqual(['/a', '/../c']);
  });

  test('Postman fills variables and inherits from folders', async () => {
    const { items, warnings } = await imported({ collection: postman });
    expect(items).toMatchObject([
      {
        method: 'PATCH',
        path: '/acme-test/users/{id}/{part}',
        summary: 'Rename',
        content_type: 'application/json',
      },
      { method: 'GET', path: '/ping', auth: 'bearer' },
      { path: '/upload', auth: 'none', request_body: expect.stringContaining('name="title"\r\n\r\ncat\r\n') },
    ]);
    expect(items[0].headers).toEqual({ 'X-Tenant': 'acme-test' });
    expect(items[0].parameters.map(({ value }) => value)).toEqual(['7', '1']);
    expect(warnings).toEqual([]);
  });

  test('again creates nothing and keeps edits, even of the path', async () => {
    const list = await t.newAsset();
    const { items } = await t.owner.post(`${list}/bulk`, { document: shopYaml });
    const edited = [
      await t.owner.patch(`/api-endpoints/${items[0].id}`, { summary: null, tested: true }),
      await t.owner.patch(`/api-endpoints/${items[1].id}`, { path: '/orders/1' }),
    ];
    expect(await t.owner.post(`${list}/bulk`, { document: shopYaml })).toMatchObject({
      created: 0,
      skipped: 2,
    });
    expect((await t.owner.get(list)).items).toEqual(edited);
  });

  const manyPaths = (count, item) =>
    Object.fromEntries(Array.from({ length: count }, (_, n) => [`/${n}`, item]));
  const largeItem = { get: { parameters: [{ name: 'a', example: 'x'.repeat(1e6) }] } };
  test.each([
    [{}, 400, /either items or document/],
    [{ document: 'hello' }, 400, /not OpenAPI/],
    [{ document: '{"openapi": ' }, 400, /not valid JSON/],
    [{ document: 'a: 1\n\tb: 2' }, 400, /YAML: line/],
    [{ document: { openapi: '3.1.0', deep: nested(64) } }, 400, /deeper than 64/],
    [{ document: { openapi: '3.1.0', paths: manyPaths(10_001, { get: {} }) } }, 413, /10000 endpoints/],
    [
      { document: { openapi: '3.1.0', largeItem, paths: manyPaths(99, { $ref: '#/largeItem' }) } },
      413,
      /expands/,
    ],
    [
      { document: { variable: [{ key: 'a', value: '{{a}}'.repeat(999) }], item: [{ request: '/{{a}}' }] } },
      413,
      /expands/,
    ],
  ])('refuses bad document %#', async (body, status, cause) => {
    await expectRefusal(t.owner.send('POST', `${await t.newAsset()}/bulk`, body), status, cause);
  });
});

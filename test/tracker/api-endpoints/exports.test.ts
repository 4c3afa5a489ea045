import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { expectValidOpenApi } from '../../support/openapi.ts';
import { expectRefusal } from '../../support/tracker.ts';
import { useEndpoints } from './client.ts';
import { postman, shopYaml, swagger } from './documents.ts';

const t = useEndpoints();

const awkward = fc.string({
  unit: fc.constantFrom(...'\'"`$(){}[]\\%@#?&=;*!~ -./aé😀', '$(echo x)', '{id}', '..'),
  maxLength: 12,
});

describe('cURL', () => {
  // A bare socket, so that no HTTP parser tidies what arrived.
  let received: Buffer;
  const listener = createServer((socket) => {
    received = Buffer.alloc(0);
    socket.on('data', (chunk) => {
      received = Buffer.concat([received, chunk]);
      const end = received.indexOf('\r\n\r\n');
      const length = Number(/^content-length: (\d+)/im.exec(received.subarray(0, end).toString())?.[1] ?? 0);
      if (end < 0 || received.length < end + 4 + length) return;
      const isHead = received.toString().startsWith('HEAD');
      socket.write(`HTTP/1.1 200 OK\r\nContent-Length: ${isHead && length === 0 ? 5 : 0}\r\n\r\n`);
    });
  });
  let host: string;
  beforeAll(async () => {
    await once(listener.listen(0, '127.0.0.1'), 'listening');
    host = `127.0.0.1:${listener.address().port}`;
  });
  afterAll(() => listener.close());

  async function sent(endpoint, assetPath = '') {
    const { id } = await t.owner.post(await t.newAsset(`http://${host}${assetPath}`), endpoint);
    const { command } = await t.owner.get(`/api-endpoints/${id}/curl`);
    expect(command).not.toMatch(/[^\P{Cc}\n\t]/u);
    await new Promise((resolve, reject) => {
      const options = { env: { PATH: process.env.PATH }, timeout: 10_000 };
      execFile('sh', options, (error) => (error ? reject(error) : resolve())).stdin.end(command);
    });
    const end = received.indexOf('\r\n\r\n');
    const [line, ...headers] = received.subarray(0, end).toString().split('\r\n');
    expect(headers).toContain(`Host: ${host}`);
    return {
      line: line.replace(/ HTTP\/1.1$/, ''),
      headers: headers.filter((header) => !/^(Host|Content-Length):/.test(header)).sort(),
      body: received.subarray(end + 4).toString(),
    };
  }

  test.each([
    ['quotes', `it's "quoted" \\ '\\''`],
    ['substitutions', '$(echo a) `echo b` $HOME; echo c | cat'],
    ['newlines', '\none\ntwo\n\n'],
    ['a leading @', '@notes.txt'],
    ['control characters', '-%s \\n\r\n\t\x03\x1b7\x85é\n'],
    ['nothing', ''],
    ['more than an argument holds', '€'.repeat(100_000)],
  ])('sends a body with %s', async (_, body) => {
    const request = await sent({ method: 'POST', path: '/', request_body: body });
    expect(request).toEqual({ line: 'POST /', headers: [], body });
  });

  test.each([
    ['GET', '/[1-3]/{a,b}/*?c[]={d}'],
    ['DELETE', '/a/../b/./%2e%2e//c/..'],
    ['PROPFIND', '//a/\'$(id)\'/"`id`";\\'],
    ['HEAD', '/head'],
  ])('sends %s %s', async (method, path) => {
    expect(await sent({ method, path })).toEqual({ line: `${method} ${path}`, headers: [], body: '' });
  });

  test.each(['GET', 'HEAD'])('sends %s with a body', async (method) => {
    const request = await sent({ method, path: '/', request_body: 'a', content_type: 'text/plain' });
    expect(request).toEqual({ line: `${method} /`, headers: ['Content-Type: text/plain'], body: 'a' });
  });

  test('sends headers, empty ones too, and parameters', async () => {
    const endpoint = {
      path: '/users/{id}/é #?raw=a+b',
      headers: { 'X-Empty': '', Accept: '', 'user-agent': "it's $(me)", "X-`'$": '@a\tb;', Cookie: 'a=1' },
      parameters: [
        { name: 'id', in: 'path', value: 'a/b' },
        { name: 'q', value: 'x&y z' },
        { name: 'unset' },
        { name: 'X-Trace', in: 'header', example: 7 },
        { name: 'b', in: 'cookie', value: '2' },
      ],
    };
    expect(await sent(endpoint, '/v1/')).toEqual({
      line: 'GET /v1/users/a%2Fb/%C3%A9%20%23?raw=a+b&q=x%26y%20z',
      headers: [
        'Accept:',
        'Cookie: a=1; b=2',
        'X-Empty:',
        'X-Trace: 7',
        "X-`'$: @a\tb;",
        "user-agent: it's $(me)",
      ],
      body: '',
    });
  });

  test("does not repeat the asset's path", async () => {
    expect((await sent({ path: '/v1/a' }, '/v1')).line).toBe('GET /v1/a');
  });

  test('sends any text as it was stored', async () => {
    for (const [header, query, body] of fc.sample(fc.tuple(awkward, awkward, awkward), {
      seed: 4,
      numRuns: 15,
    })) {
      const endpoint = {
        path: '/',
        headers: { A: `<${header}>` },
        parameters: { q: query },
        request_body: body,
      };
      const request = await sent(endpoint);
      expect(request).toMatchObject({ headers: [`A: <${header}>`], body });
      expect(decodeURIComponent(request.line)).toBe(`GET /?q=${query}`);
    }
  });

  test('refuses a path that its values make huge', async () => {
    const endpoint = { path: '/{a}'.repeat(1000), parameters: { a: 'x'.repeat(16_000) } };
    const { id } = await t.owner.post(await t.newAsset(), endpoint);
    await expectRefusal(t.owner.send('GET', `/api-endpoints/${id}/curl`), 413, /32000 characters/);
  });

  test.each([
    ['/v2', '', '/v2/pets'],
    ['/v2', '/staging/v3/', '/staging/v3/pets'],
    ['/v2', '/v2', '/v2/pets'],
    ['/', '/staging', '/staging/pets'],
    ['/', '/pets', '/pets'],
    [null, '/staging', '/staging/pets'],
  ])('with the base path %s, a base_url that ends in "%s" gives %s', async (base_path, given, path) => {
    const { id } = await t.owner.post(await t.newAsset(), { path: '/pets', base_path });
    const { command } = await t.owner.get(`/api-endpoints/${id}/curl?base_url=https://example.com${given}`);
    expect(command).toContain(`'https://example.com${path}'`);
  });

  test('needs base_url for an asset without an address', async () => {
    const { id } = await t.owner.post(await t.newAsset('com.example.app', 'mobile'), { path: '/a' });
    await expectRefusal(t.owner.send('GET', `/api-endpoints/${id}/curl`), 400, /base_url/);
    const { command } = await t.owner.get(`/api-endpoints/${id}/curl?base_url=https://example.com/v3`);
    expect(command).toContain("'https://example.com/v3/a'");
  });
});

describe('OpenAPI', () => {
  async function exported(body, ...asset) {
    const list = await t.newAsset(...asset);
    const { items } = await t.owner.post(`${list}/bulk`, body);
    const document = await t.owner.get(`${list}/openapi`);
    await expectValidOpenApi(document);
    return { items, document };
  }

  test.each([
    ['2001:db8::1', 'ip', 'https://[2001:db8::1]'],
    ['example.com:8443/v1', 'api', 'https://example.com:8443/v1'],
    ['com.example.app', 'mobile', '/'],
  ])('is valid for %s with no endpoints', async (value, kind, url) => {
    expect((await exported({ items: [] }, value, kind)).document.servers).toEqual([{ url }]);
  });

  test.each([shopYaml, swagger, postman])(
    'of document %# reads back as the same requests',
    async (source) => {
      const { items, document } = await exported({ document: source });
      const again = await exported({ document });
      const essentials = ({ method, path, request_body, content_type, auth }) => [
        method,
        path,
        request_body,
        content_type,
        auth,
      ];
      expect(again.items.map(essentials)).toEqual(items.map(essentials));
    },
  );

  test('an example becomes a body of its media type, and reads back the same', async () => {
    const text = { type: 'string' };
    const cases = [
      ['application/json', { schema: { $ref: '#/components/schemas/mark' } }, '"."'],
      ['application/json', { schema: text, example: '123' }, '"123"'],
      ['application/json', { schema: { ...text, default: '' } }, '""'],
      ['application/problem+json', { schema: text, examples: { a: { value: '"a"\n' } } }, '"\\"a\\"\\n"'],
      ['application/json', { example: 'two words' }, '"two words"'],
      ['application/json', { schema: { type: 'object' }, example: '{"a":1}' }, '{"a":1}'],
      ['application/json', { schema: { type: 'integer' }, example: '5' }, '5'],
      ['application/json', { example: false }, 'false'],
      ['application/json', { example: 'malformed', 'x-verbatim': true }, 'malformed'],
      ['application/x-ndjson', { example: { a: 1 } }, '{"a":1}'],
      [
        'application/xml',
        { schema: { $ref: '#/components/schemas/Pet' } },
        '<Pet id="1"><name>A &amp; B</name><tags><tag>string</tag></tags></Pet>',
      ],
      [
        'text/xml',
        { example: [1, 2], schema: { items: { xml: { name: 'n' } } } },
        '<root><n>1</n><n>2</n></root>',
      ],
      ['text/plain', { schema: text, example: '.' }, '.'],
    ];
    const paths = cases.map(([type, media], at) => [
      `/${at}`,
      { put: { requestBody: { content: { [type]: media } } } },
    ]);
    const properties = {
      id: { type: 'integer', xml: { attribute: true } },
      name: { example: 'A & B' },
      tags: { xml: { wrapped: true }, items: { ...text, xml: { name: 'tag' } } },
    };
    const components = {
      schemas: { Pet: { properties }, mark: { ...text, enum: ['.', 'X'], example: '.' } },
    };
    const first = await exported({
      document: { openapi: '3.1.0', paths: Object.fromEntries(paths), components },
    });
    for (const { items } of [first, await exported({ document: first.document })])
      expect(items.map((item) => [item.content_type, item.request_body])).toEqual(
        cases.map(([type, , body]) => [type, body]),
      );
  });

  test('keeps what OpenAPI has no place for', async () => {
    const items = [
      { path: '/a/{id}' },
      { method: 'PUT', path: '/a/{name}', parameters: { name: 'x' }, request_body: { $ref: '#/nowhere' } },
      { path: '/a/{id}?full=1' },
      { method: 'PROPFIND', path: '/a/{id}' },
    ];
    const { document } = await exported({ items });
    expect(Object.keys(document.paths)).toEqual(['/a/{id}']);
    expect(document.paths['/a/{id}'].put.parameters).toMatchObject([
      { name: 'id', in: 'path', example: 'x' },
    ]);
    const again = await exported({ document });
    expect(again.items.map(({ method, path }) => `${method} ${path}`)).toEqual([
      'GET /a/{id}',
      'PUT /a/{id}',
      'GET /a/{id}?full=1',
      'PROPFIND /a/{id}',
    ]);
  });

  test('is valid whatever is stored', async () => {
    const path = awkward.map((text) => `/${text.trim()}`);
    const parameter = fc.record({
      name: fc.constantFrom('id', 'a', '$ref'),
      in: fc.constantFrom('query', 'path', 'header', 'cookie'),
      value: awkward,
    });
    const endpoint = fc.record(
      {
        path,
        base_path: path,
        parameters: fc.array(parameter),
        request_body: fc.json(),
        content_type: fc.oneof(awkward, fc.constant('application/json')),
      },
      { requiredKeys: ['path'] },
    );
    const samples = fc.sample(endpoint, { seed: 4, numRuns: 300 });
    await exported({ items: [...new Map(samples.map((item) => [item.path, item])).values()] });
  });
});

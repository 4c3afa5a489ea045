import { randomUUID } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { INSTANT, idsOf, stix, TAXII, tools, UUID, useExchange } from '../client.ts';

const LIMIT = 1_000_000;
const { admin, anonymous, newCollection, newAccount } = useExchange({
  settings: { taxii2: { max_content_length: LIMIT } },
});

describe('what goes in comes out', () => {
  test('big integers, NUL, lone surrogates, precision and custom properties', async () => {
    const { path } = await newCollection();
    const modified = '2020-01-01T00:00:00.123456Z';
    const exotic = String.raw`"x_big":18446744073709551615,"x_real":1.10e400,"x_text":"a\u0000\ud800\u001e\\ é🔥","x_in":{"id":1}`;
    const object = stix('tool', { modified });
    const posted = `${JSON.stringify(object).slice(0, -1)},${exotic}}`;
    for (const _ of ['first', 'again']) {
      const { body } = await admin.send('POST', `${path}/objects/`, `{"objects":[${posted}]}`);
      expect(body.successes).toEqual([{ id: object.id, version: modified }]);
    }
    expect((await admin.get(`${path}/objects/${object.id}/`)).text).toBe(
      `{"more":false,"objects":[${posted}]}`,
    );
  });

  test('nothing is added to a marking, an observable or a STIX 2.0 object', async () => {
    const { path } = await newCollection();
    const created = '2020-01-01T00:00:00.000Z';
    const objects = [
      {
        type: 'marking-definition',
        spec_version: '2.1',
        id: `marking-definition--${randomUUID()}`,
        created,
        definition_type: 'statement',
        definition: { statement: 'x' },
      },
      { type: 'file', spec_version: '2.1', id: `file--${randomUUID()}`, name: 'a.txt' },
      stix('tool', { spec_version: undefined, labels: ['exploitation'] }),
    ];
    for (const _ of ['first', 'again']) {
      expect(await admin.add(path, objects)).toMatchObject({ status: 202, body: { success_count: 3 } });
    }
    expect(await admin.walk(`${path}/objects/?match[version]=all`)).toEqual(objects);
    expect(await admin.walk(`${path}/manifest/?`)).toMatchObject([
      { version: created, media_type: 'application/stix+json;version=2.1' },
      { version: expect.stringMatching(/^1970-01-01T00:00:00/) },
      { media_type: 'application/stix+json;version=2.0' },
    ]);
  });

  test('a bundle saved as UTF-16 with CRLF, sent with a charset', async () => {
    const { path } = await newCollection();
    const bundle = { type: 'bundle', id: `bundle--${randomUUID()}`, x_note: 1, objects: tools(2) };
    const bytes = Buffer.from(`\ufeff${JSON.stringify(bundle, null, 2).replaceAll('\n', '\r\n')}`, 'utf16le');
    await admin.send('POST', `${path}/objects`, bytes, {
      'Content-Type': 'application/taxii+json; version=2.1; charset=utf-8',
    });
    expect(await admin.walk(`${path}/objects?`)).toEqual(bundle.objects);
  });

  test('a bundle is read in the charset that it is sent with', async () => {
    const { path } = await newCollection();
    const objects = [stix('tool', { name: 'Zoë' })];
    await admin.send('POST', `${path}/objects`, Buffer.from(JSON.stringify({ objects }), 'latin1'), {
      'Content-Type': 'application/taxii+json; version=2.1; charset=ISO-8859-1',
    });
    expect(await admin.walk(`${path}/objects?`)).toEqual(objects);
  });

  test('a stored version is kept, and other values for it are a failure', async () => {
    const { path } = await newCollection();
    const object = stix('tool', { x_count: 1 });
    const reordered = Object.fromEntries(Object.entries(object).reverse());
    const changed = { ...object, name: 'Changed' };
    const failures = [{ id: object.id, message: expect.stringContaining('other content') }];
    expect((await admin.add(path, [object, reordered, changed])).body).toMatchObject({
      success_count: 2,
      failures,
    });
    expect((await admin.add(path, [changed, ...tools(1500), reordered])).body).toMatchObject({
      success_count: 1501,
      failures,
    });
    expect((await admin.get(`${path}/objects/${object.id}/?match[version]=all`)).body.objects).toEqual([
      object,
    ]);
  });

  test('integers too large for a double still count as different', async () => {
    const { path } = await newCollection();
    const start = JSON.stringify(stix()).slice(0, -1);
    const body = `{"objects":[${start},"x_n":9007199254740992},${start},"x_n":9007199254740993}]}`;
    expect((await admin.send('POST', `${path}/objects/`, body)).body.failures[0].message).toContain(
      'other content',
    );
  });
});

describe('status', () => {
  test('lists each success and failure, for its poster and administrators only', async () => {
    const { id, path } = await newCollection();
    const [poster, other] = [await newAccount({ [id]: ['write'] }), await newAccount({ [id]: 'modify' })];
    const [good, bad] = [stix(), stix('tool', { modified: '2020-02-30T00:00:00.000Z' })];
    const { status, body } = await poster.add(path, [good, bad]);
    expect(status).toBe(202);
    expect(body).toEqual({
      id: expect.stringMatching(UUID),
      status: 'complete',
      request_timestamp: expect.stringMatching(INSTANT),
      total_count: 2,
      success_count: 1,
      failure_count: 1,
      pending_count: 0,
      successes: [{ id: good.id, version: good.modified }],
      failures: [{ id: bad.id, version: expect.any(String), message: expect.stringContaining('modified') }],
    });
    const url = `/taxii2/default/status/${body.id}/`;
    expect((await poster.get(url)).body).toEqual(body);
    expect((await admin.get(`/taxii2/default/status/status--${body.id}`)).body).toEqual(body);
    expect([(await other.get(url)).status, (await anonymous.get(url)).status]).toEqual([404, 401]);
    expect(await admin.walk(`${path}/objects/?`)).toEqual([good]);
  });

  test('of an anonymous post is for any account', async () => {
    const { body } = await anonymous.add((await newCollection({ is_public_write: true })).path, [stix()]);
    expect((await (await newAccount()).get(`/taxii2/default/status/${body.id}/`)).body).toEqual(body);
  });
});

describe('a refused post stores nothing', () => {
  const good = JSON.stringify({ objects: tools(2) });
  const padded = (size: number) => good.padEnd(size);

  test.each([
    ['cut-off JSON', () => good.slice(0, -2), TAXII, 400, /JSON/],
    ['no body', () => '', TAXII, 400, /body/],
    ['a list', () => '[]', TAXII, 400, /envelope/],
    ['no objects', () => '{"objects":[]}', TAXII, 422, /no objects/],
    [
      'no valid object',
      () => JSON.stringify({ objects: [stix('tool', { id: 'x\0' }), 7] }),
      TAXII,
      422,
      /id/,
    ],
    ['a wrong media type', () => good, 'application/json', 415, /Content-Type/],
    ['too much, declared', () => padded(LIMIT + 1), TAXII, 413, /max_content_length/],
    ['too much, chunked', () => new Blob([padded(LIMIT + 1)]).stream(), TAXII, 413, /max_content_length/],
  ])('%s', async (_name, bodyOf, type, status, cause) => {
    const { path } = await newCollection();
    const { body } = await admin.send('POST', `${path}/objects/`, bodyOf(), { 'Content-Type': type });
    expect(body).toMatchObject({ http_status: String(status), description: expect.stringMatching(cause) });
    expect((await admin.get(`${path}/objects/`)).body).toEqual({ more: false, objects: [] });
  });

  test('while a body of exactly the limit is taken', async () => {
    expect((await admin.send('POST', `${(await newCollection()).path}/objects/`, padded(LIMIT))).status).toBe(
      202,
    );
  });
});

describe('delete', () => {
  const years = ['2020', '2021', '2022'].map((year) => `${year}-01-01T00:00:00.000Z`);

  test.each([
    ['', 200, []],
    ['match[version]=last', 200, [0, 1]],
    ['match[version]=first,2021-01-01T00:00:00Z', 200, [2]],
    ['match[spec_version]=2.0', 404, [0, 1, 2]],
    ['match[version]=1999-01-01T00:00:00Z', 404, [0, 1, 2]],
    ['match[versions]=last', 400, [0, 1, 2]],
  ])('with %j gives %i', async (query, status, left) => {
    const [{ path }, elsewhere] = [await newCollection(), await newCollection()];
    const [object, bystander] = tools(2);
    await admin.add(path, [...years.map((modified) => ({ ...object, modified })), bystander]);
    await admin.add(elsewhere.path, [object]);
    expect((await admin.delete(`${path}/objects/${object.id}/?${query}`)).status).toBe(status);
    expect(await admin.walk(`${path}/manifest/?match[version]=all`)).toMatchObject([
      ...left.map((at) => ({ id: object.id, version: years[at] })),
      { id: bystander.id },
    ]);
    expect((await admin.get(`${path}/objects/${object.id}/`)).status).toBe(left.length > 0 ? 200 : 404);
    expect((await admin.get(`${elsewhere.path}/objects/${object.id}/`)).status).toBe(200);
  });

  test('takes older specification versions too', async () => {
    const { path } = await newCollection();
    const object = stix('tool', { labels: ['exploitation'] });
    await admin.add(path, [object, { ...object, spec_version: undefined, modified: years[1] }]);
    await admin.delete(`${path}/objects/${object.id}/`);
    expect((await admin.get(`${path}/objects/${object.id}/`)).status).toBe(404);
  });
});

test('simultaneous posts of the same objects all succeed and store one copy', async () => {
  const { path } = await newCollection();
  const objects = tools(50);
  const answers = await Promise.all([1, 2, 3, 4].map(() => admin.add(path, objects)));
  expect(answers.map(({ body }) => body.success_count)).toEqual([50, 50, 50, 50]);
  expect(idsOf(await admin.walk(`${path}/manifest/?match[version]=all`))).toEqual(idsOf(objects));
});

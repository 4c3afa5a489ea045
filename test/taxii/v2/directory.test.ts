import { beforeAll, describe, expect, test } from 'vitest';
import { stix, TAXII, UUID, useExchange } from '../client.ts';

describe('by default', () => {
  const { server, admin, anonymous, create, newCollection, newAccount } = useExchange({
    settings: { taxii2: { title: 'Exchange', contact: 'cti@example.org' } },
  });
  let intel: { id: string; path: string };
  let unnamed: { id: string };

  beforeAll(async () => {
    intel = await newCollection({ title: 'Intel', alias: 'intel', description: 'Private' });
    await create('api-roots', { title: 'Café Feeds!', description: 'Open', is_public: true });
    unnamed = await create('api-roots', { title: '情報' });
  });

  test('discovery lists the default root, slugs, and a UUID where there is no slug', async () => {
    const { body } = await anonymous.get('/taxii2/');
    const urls = ['default', 'cafe-feeds', unnamed.id].map((name) => `${server.url}/taxii2/${name}/`);
    expect(body).toEqual({
      title: 'Exchange',
      contact: 'cti@example.org',
      default: urls[0],
      api_roots: expect.any(Array),
    });
    expect(body.api_roots.toSorted()).toEqual(urls.toSorted());
  });

  test('a root answers to default, its slug and its UUID, with or without the slash', async () => {
    const { api_roots } = (await admin.get('/management/api-roots')).body;
    for (const name of ['default', 'main-exchange', api_roots.find((root) => root.default).id]) {
      for (const slash of ['', '/']) {
        expect((await admin.get(`/taxii2/${name}${slash}`)).body).toEqual({
          title: 'Main Exchange',
          versions: [TAXII],
          max_content_length: 104857600,
        });
      }
    }
  });

  test('a collection is found by its listed id or its alias, in its own root only', async () => {
    const described = {
      id: expect.stringMatching(UUID),
      title: 'Intel',
      description: 'Private',
      alias: 'intel',
      can_read: true,
      can_write: true,
      media_types: ['application/stix+json;version=2.1', 'application/stix+json;version=2.0'],
    };
    expect((await admin.get('/taxii2/default/collections/')).body.collections).toContainEqual(described);
    for (const name of [intel.id, intel.id.toUpperCase(), 'intel']) {
      expect((await admin.get(`/taxii2/default/collections/${name}/`)).body).toEqual(described);
      expect((await admin.get(`/taxii2/cafe-feeds/collections/${name}/`)).status).toBe(404);
    }
    expect((await admin.get(`/taxii2/${unnamed.id}/collections/`)).body).toEqual({});
  });

  test.each([
    '/taxii2/nope/',
    '/taxii2/%00/collections/',
    '/taxii2/default/collections/%00/',
    '/taxii2/default/collections/%E0%A4%A/objects/',
    '/taxii2/default/collections/intel/objects/%00/',
    '/taxii2/default/collections/intel/objects/nope/versions/',
    '/taxii2/default/status/nope/',
  ])('%s is 404 when signed in and 401 otherwise', async (path) => {
    expect((await admin.get(path)).body).toEqual({
      title: 'Not found',
      description: expect.any(String),
      http_status: '404',
    });
    expect((await anonymous.get(path)).status).toBe(401);
  });

  test('an unknown endpoint or method gets a TAXII error', async () => {
    expect((await admin.get('/taxii2/default/nope/')).body.http_status).toBe('404');
    const { status, headers } = await admin.send('PUT', `${intel.path}/objects/`, {});
    expect([status, headers.get('Allow')]).toEqual([405, 'GET, POST']);
    expect((await admin.send('HEAD', '/taxii2/')).status).toBe(200);
  });

  test.each([
    ['application/taxii+json', 200],
    ['Application/TAXII+json; version="2.1"', 200],
    [`application/stix+json;version=2.1, ${TAXII};q=0.5`, 200],
    ['*/*', 200],
    ['', 200],
    ['application/json', 406],
    ['application/taxii+json;version=2.0', 406],
    [`${TAXII};q=0`, 406],
  ])('Accept %j gets %i', async (Accept, status) => {
    expect((await admin.get('/taxii2/', { Accept })).status).toBe(status);
  });

  async function statusesOf(caller, { path }) {
    const object = stix();
    await admin.add(path, [object]);
    const reads = ['objects/', 'manifest/', `objects/${object.id}/`, `objects/${object.id}/versions/`];
    const statuses = new Set();
    for (const read of reads) statuses.add((await caller.get(`${path}/${read}`)).status);
    const described = await caller.get(`${path}/`);
    return {
      flags:
        described.status === 200 ? [described.body.can_read, described.body.can_write] : described.status,
      read: [...statuses].join(),
      post: (await caller.add(path, [stix()])).status,
      delete: (await caller.delete(`${path}/objects/${object.id}/`)).status,
      left: (await admin.walk(`${path}/objects/?`)).length,
    };
  }

  test.each([
    [[], { flags: [false, false], read: '403', post: 403, delete: 403, left: 1 }],
    [['read'], { flags: [true, false], read: '200', post: 403, delete: 403, left: 1 }],
    [['write'], { flags: [false, true], read: '403', post: 202, delete: 403, left: 2 }],
    [['read', 'write'], { flags: [true, true], read: '200', post: 202, delete: 403, left: 2 }],
    [['read', 'write', 'curate'], { flags: [true, true], read: '200', post: 202, delete: 200, left: 1 }],
  ])('an account with %j', async (rights, expected) => {
    const collection = await newCollection();
    expect(await statusesOf(await newAccount({ [collection.id]: rights }), collection)).toEqual(expected);
  });

  test.each([
    [{}, { flags: 401, read: '401', post: 401, delete: 401, left: 1 }],
    [{ is_public: true }, { flags: [true, false], read: '200', post: 401, delete: 401, left: 1 }],
    [{ is_public_write: true }, { flags: [false, true], read: '401', post: 202, delete: 401, left: 2 }],
  ])('no credentials on a collection with %j in a private root', async (fields, expected) => {
    expect(await statusesOf(anonymous, await newCollection(fields))).toEqual(expected);
  });

  test('a public root shows strangers only its open collections', async () => {
    await newCollection({ title: 'Secret' }, 'cafe-feeds');
    const { id } = await newCollection({ is_public: true }, 'cafe-feeds');
    expect((await anonymous.get('/taxii2/cafe-feeds/collections/')).body.collections).toMatchObject([
      { id, can_read: true, can_write: false },
    ]);
    expect((await anonymous.get('/taxii2/default/collections/')).status).toBe(401);
  });

  test('an empty page has objects, but no other empty list', async () => {
    const { path } = await newCollection();
    for (const list of ['objects', 'manifest'])
      expect((await admin.get(`${path}/${list}/`)).body).toEqual({ more: false, objects: [] });
    const object = stix();
    await admin.add(path, [object]);
    const versions = await admin.get(`${path}/objects/${object.id}/versions/?match[spec_version]=2.0`);
    expect(versions.body).toEqual({ more: false });
  });

  test.each(['', ';version=2.1', '; version=2.0; charset=utf-8'])(
    'a post as application/stix+json%s is taken',
    async (rest) => {
      const bundle = { type: 'bundle', objects: [stix()] };
      const headers = { 'Content-Type': `application/stix+json${rest}` };
      expect((await admin.send('POST', `${intel.path}/objects/`, bundle, headers)).body.success_count).toBe(
        1,
      );
    },
  );

  test('rights are checked before the body', async () => {
    expect((await anonymous.send('POST', `${intel.path}/objects/`, '{')).status).toBe(401);
  });
});

describe('with other settings', () => {
  const { admin, anonymous, create, newCollection } = useExchange({
    settings: {
      domain: 'https://taxii.example.org/cti',
      legacy_responses: true,
      taxii2: { public_discovery: false, allow_custom_properties: false, default_pagination_limit: 1 },
    },
  });

  test('discovery needs credentials and builds its URLs from domain', async () => {
    await newCollection();
    expect((await anonymous.get('/taxii2/')).status).toBe(401);
    expect((await admin.get('/taxii2/')).body.default).toBe('https://taxii.example.org/cti/taxii2/default/');
  });

  test('legacy_responses gives empty lists, 201 and a prefixed status id', async () => {
    const { path } = await newCollection();
    await create('api-roots', { title: 'Empty' });
    expect((await admin.get('/taxii2/empty/collections/')).body).toEqual({ collections: [] });
    expect((await admin.get(`${path}/objects/`)).body).toEqual({ more: false, objects: [] });
    const object = stix();
    const { status, body } = await admin.add(path, [object]);
    expect([status, body.id]).toEqual([201, expect.stringMatching(/^status--[0-9a-f-]{36}$/)]);
    expect((await admin.get(`/taxii2/default/status/${body.id}/`)).body).toEqual(body);
    const versions = await admin.get(`${path}/objects/${object.id}/versions/?match[spec_version]=2.0`);
    expect(versions.body).toEqual({ more: false, versions: [] });
  });

  test('custom properties are refused, and the default page size applies', async () => {
    const { path } = await newCollection();
    const { body } = await admin.add(path, [stix(), stix(), stix('tool', { x_mine: 1 })]);
    expect(body.failures).toMatchObject([{ message: expect.stringContaining('x_mine') }]);
    expect((await admin.get(`${path}/objects/`)).body).toMatchObject({ more: true, objects: { length: 1 } });
    expect((await admin.get(`${path}/objects/?limit=2`)).body.more).toBe(false);
  });
});

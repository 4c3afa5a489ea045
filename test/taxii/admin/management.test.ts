import { randomUUID } from 'node:crypto';
import { beforeAll, expect, test } from 'vitest';
import { UUID, useExchange } from '../client.ts';

const { admin, anonymous, create, newCollection, newAccount } = useExchange();
const COLLECTIONS = 'api-roots/main-exchange/collections';
const RESOURCES = ['api-roots', COLLECTIONS, 'accounts'];
const list = async (path: string) => (await admin.get(`/management/${path}`)).body;
let intel: { id: string };

beforeAll(async () => {
  intel = await newCollection({ alias: 'intel' });
});

test('only administrators may list or create', async () => {
  const member = await newAccount({ [intel.id]: 'modify' });
  for (const path of RESOURCES.map((resource) => `/management/${resource}`)) {
    for (const [caller, status] of [
      [anonymous, 401],
      [member, 403],
    ] as const) {
      expect((await caller.get(path)).status).toBe(status);
      expect(await caller.send('POST', path, { title: 'Mine' })).toMatchObject({
        status,
        body: { error: expect.any(String) },
      });
    }
  }
});

test('a new default root takes over from the old one', async () => {
  const root = await create('api-roots', { title: ' New Home ', default: true });
  expect(root).toEqual({
    id: expect.stringMatching(UUID),
    title: 'New Home',
    description: null,
    default: true,
    is_public: false,
    listed_by_id: false,
    slug: 'new-home',
    former_slugs: [],
    warnings: [],
  });
  expect((await list('api-roots')).api_roots.filter((each) => each.default)).toEqual([root]);
});

test('an alias may repeat across roots, and a collection is private unless stated', async () => {
  const root = await create('api-roots', { title: 'Other' });
  const collection = await create(`api-roots/${root.id}/collections`, { title: 'Feed', alias: 'intel' });
  expect(collection).toMatchObject({ api_root_id: root.id, is_public: false, is_public_write: false });
  expect(await list(`api-roots/${root.id}/collections`)).toEqual({ collections: [collection] });
});

test('an account is listed without its hash, with permissions as OpenTAXII spells them', async () => {
  const permissions = { [intel.id.toUpperCase()]: 'modify' };
  const account = await create('accounts', { username: 'ana', password: '007', permissions });
  expect(account).toEqual({
    id: expect.any(Number),
    username: 'ana',
    is_admin: false,
    max_tlp: null,
    suspended: false,
    permissions: { [intel.id]: ['read', 'write'] },
  });
  expect((await list('accounts')).accounts).toContainEqual(account);
});

const bob = { username: 'bob', password: 'secret' };

test.each([
  ['api-roots', {}, 400, 'title is required'],
  ['api-roots', { title: 'x'.repeat(101) }, 400, 'at most 100'],
  ['api-roots', { title: 'A', public: true }, 400, 'unknown field "public"'],
  ['api-roots', { title: 'A', description: '\0' }, 400, 'NUL'],
  ['api-roots', { title: 'MAIN exchange!', default: true }, 409, '/taxii2/main-exchange/'],
  ['api-roots/nope/collections', { title: 'A' }, 404, '"nope"'],
  [COLLECTIONS, { title: 'A', alias: 'intel' }, 409, '"intel"'],
  [COLLECTIONS, { title: 'A', alias: 'a/b' }, 400, 'alias'],
  [COLLECTIONS, { title: 'A', alias: randomUUID() }, 400, 'UUID'],
  ['accounts', { ...bob, username: 'admin' }, 409, '"admin"'],
  ['accounts', { ...bob, username: 'a:b' }, 400, 'colon'],
  ['accounts', { ...bob, password: '' }, 400, 'password'],
  ['accounts', { ...bob, permissions: { intel: 'read' } }, 400, '"intel" (TAXII 1.x)'],
  ['accounts', { ...bob, permissions: { [randomUUID()]: ['read'] } }, 400, '(TAXII 2.x)'],
  ['accounts', { ...bob, permissions: { intel: 'all' } }, 400, 'permissions.intel must be read, modify'],
  ['accounts', { ...bob, permissions: { '\0': 'read' } }, 400, 'permissions'],
])('%s refuses %j and changes nothing', async (path, fields, status, cause) => {
  const before = await Promise.all(RESOURCES.map(list));
  expect(await admin.send('POST', `/management/${path}`, fields)).toMatchObject({
    status,
    body: { error: expect.stringContaining(cause) },
  });
  expect(await Promise.all(RESOURCES.map(list))).toEqual(before);
});

import { randomUUID } from 'node:crypto';
import { expect, test } from 'vitest';
import { idsOf, stix, useExchange } from '../client.ts';
import { marked, TLP1 } from '../tlp/markings.ts';

const { server, admin, anonymous, create, newAccount } = useExchange();
const edit = (path: string, fields: object) => admin.send('PATCH', `/management/${path}`, fields);
const discovery = async () => (await anonymous.get('/taxii2/')).body;
const titleAt = async (name: string) => (await admin.get(`/taxii2/${name}/`)).body.title;

async function newCollection(fields: object = {}, rootFields: object = {}) {
  const root = await create('api-roots', { title: `Root ${randomUUID()}`, ...rootFields });
  const created = await create(`api-roots/${root.id}/collections`, { title: 'Feed', ...fields });
  const list = `/taxii2/${root.id}/collections`;
  const change = async (changes: object) => (await edit(`collections/${created.id}`, changes)).body;
  return { root, created, id: created.id, list, path: `${list}/${created.id}`, change };
}

test('the first root is the default, until an edit gives that to another', async () => {
  const first = await create('api-roots', { title: 'First' });
  const second = await create('api-roots', { title: 'Second' });
  expect([first.default, second.default]).toEqual([true, false]);
  await edit('api-roots/second', { default: true });
  await edit('api-roots/first', { default: false });
  expect(await titleAt('default')).toBe('Second');
  expect((await discovery()).api_roots).toEqual([
    `${server.url}/taxii2/default/`,
    `${server.url}/taxii2/first/`,
  ]);
});

test("a root's old slugs answer, and are its own until they are released", async () => {
  const { id } = await create('api-roots', { title: 'Partnres', description: 'Kept' });
  await edit('api-roots/partnres', { title: 'Partners' });
  expect((await edit('api-roots/partnres', { title: 'Allies' })).body).toMatchObject({
    description: 'Kept',
    slug: 'allies',
    former_slugs: ['partnres', 'partners'],
  });
  for (const name of [id, 'partnres', 'partners', 'allies']) expect(await titleAt(name)).toBe('Allies');

  const other = await create('api-roots', { title: 'Other' });
  for (const title of ['Partners', 'Allies']) {
    expect((await admin.send('POST', '/management/api-roots', { title })).status).toBe(409);
    expect((await edit(`api-roots/${other.id}`, { title })).status).toBe(409);
  }
  expect((await edit(`api-roots/${other.id}`, { former_slugs: ['partners'] })).status).toBe(400);
  expect((await edit(`api-roots/${id}`, { title: 'Partners', former_slugs: [] })).body.former_slugs).toEqual([
    'allies',
  ]);
  expect((await create('api-roots', { title: 'Partnres' })).slug).toBe('partnres');
});

test('a root that OpenTAXII adds later is listed by its UUID, and takes no slug of ours', async () => {
  const id = '00000000-0000-4000-8000-000000000001';
  await create('api-roots', { title: 'Twin' });
  await server.sql(`insert into opentaxii_api_root values ('${id}', false, 'Twin!', null, false)`);
  expect((await discovery()).api_roots).toContain(`${server.url}/taxii2/${id}/`);
  expect((await edit(`api-roots/${id}`, { is_public: true })).body).toMatchObject({
    slug: null,
    listed_by_id: true,
  });
  expect(await titleAt('twin')).toBe('Twin');
});

test('an edit of a collection changes what it states, and keeps the objects', async () => {
  const { created, list, path, change } = await newCollection({
    alias: 'old',
    description: 'Gone',
    hidden: true,
  });
  const object = stix();
  await admin.add(path, [object]);
  const changes = { title: 'Mended', alias: 'new', description: null };
  expect(await change(changes)).toEqual({ ...created, ...changes });
  expect(await admin.walk(`${list}/new/objects/?`)).toEqual([object]);
  expect((await admin.get(`${list}/old/`)).status).toBe(404);
});

test('a bad edit names its cause and changes nothing', async () => {
  const { root, id, created } = await newCollection();
  await create(`api-roots/${root.id}/collections`, { title: 'Other', alias: 'taken' });
  for (const [path, fields, status, cause] of [
    [`collections/${id}`, { title: 'New', alias: 'taken' }, 409, '"taken"'],
    [`collections/${id}`, { max_tlp: 'purple' }, 400, 'max_tlp'],
    [`collections/${id}`, { title: null }, 400, 'title'],
    [`collections/${id}`, { id: randomUUID() }, 400, 'unknown field "id"'],
    [`collections/${randomUUID()}`, { title: 'New' }, 404, 'collection'],
    [`api-roots/${root.id}`, { default: null }, 400, 'default'],
    ['api-roots/nope', { title: 'New' }, 404, '"nope"'],
  ] as const)
    expect(await edit(path, fields)).toMatchObject({
      status,
      body: { error: expect.stringContaining(cause) },
    });
  const member = await newAccount({ [id]: 'modify' });
  expect((await member.send('PATCH', `/management/collections/${id}`, { is_public: true })).status).toBe(403);
  expect((await admin.get('/management/collections')).body.collections).toContainEqual(created);
});

test('a collection that is made public shows the public only what is clear', async () => {
  const { path, change } = await newCollection();
  const objects = [stix(), marked(TLP1.red)];
  await admin.add(path, objects);
  expect((await change({ is_public: true })).max_tlp).toBe('clear');
  expect(await anonymous.walk(`${path}/objects/?`)).toEqual([objects[0]]);
  await change({ max_tlp: null });
  expect((await change({ is_public: true, title: 'Still open' })).max_tlp).toBeNull();
  expect(await anonymous.walk(`${path}/objects/?`)).toEqual(objects);
});

test.each([
  [{ max_tlp: 'green' }, { is_public: true }, 'green'],
  [{}, { is_public: true, max_tlp: 'amber' }, 'amber'],
  [{}, { is_public: true, max_tlp: null }, null],
  [{ is_public: true, max_tlp: null }, {}, null],
])('created with %j and edited with %j, max_tlp is %s', async (fields, changes, level) => {
  expect((await (await newCollection(fields)).change(changes)).max_tlp).toBe(level);
});

test.each([{}, { is_public: true, is_public_write: true }])(
  'a hidden collection with %j exists only for those with a right on it',
  async (fields) => {
    const { id, list, path } = await newCollection({ hidden: true, ...fields }, { is_public: true });
    for (const caller of [admin, await newAccount({ [id]: ['write'] })])
      expect(idsOf((await caller.get(`${list}/`)).body.collections)).toEqual([id]);
    const absent = randomUUID();
    for (const caller of [anonymous, await newAccount()]) {
      expect((await caller.get(`${list}/`)).body).toEqual({});
      for (const [method, rest] of [
        ['GET', ''],
        ['GET', 'manifest/'],
        ['GET', `objects/${stix().id}/`],
        ['POST', 'objects/'],
      ]) {
        const missing = await caller.send(method, `${list}/${absent}/${rest}`);
        expect((await caller.send(method, `${path}/${rest}`)).text).toBe(missing.text.replace(absent, id));
      }
    }
  },
);

test('replies say when a public collection sits under a private root', async () => {
  const { root, created, change } = await newCollection({ is_public: true });
  const warnings = [expect.stringContaining(`"Feed" is public under the private API root "${root.title}"`)];
  expect(created).toMatchObject({ api_root_title: root.title, warnings });
  expect((await edit(`api-roots/${root.id}`, { is_public: true })).body.warnings).toEqual([]);
  expect((await change({})).warnings).toEqual([]);
  expect((await edit(`api-roots/${root.id}`, { is_public: false })).body.warnings).toEqual(warnings);
});

test('an edit is refused if a field in `seen` has changed', async () => {
  const { root, id } = await newCollection();
  await create('accounts', { username: 'shared', password: 'secret' });
  const plain = (field) => (value) => ({ [field]: value });
  for (const [path, fieldsFor, read, values] of [
    [`api-roots/${root.id}`, plain('description'), null, ['Mine', 'Theirs']],
    [`collections/${id}`, plain('title'), 'Feed', ['Mine', 'Theirs']],
    ['accounts/shared', plain('max_tlp'), null, ['green', 'amber']],
    ['accounts/shared/permissions', plain(id), [], [['read'], ['write']]],
  ] as const) {
    const change = (value) => {
      const fields = path.endsWith('permissions') ? { permissions: fieldsFor(value) } : fieldsFor(value);
      return edit(path, { ...fields, seen: fieldsFor(read) });
    };
    const replies = await Promise.all(values.map(change));
    expect(replies.map(({ status }) => status).sort(), path).toEqual([200, 412]);
    const won = replies.findIndex(({ status }) => status === 200);
    expect(replies[1 - won].body.current).toEqual(fieldsFor(values[won]));
    expect((await change(values[won])).status, 'the same again').toBe(200);
  }
});

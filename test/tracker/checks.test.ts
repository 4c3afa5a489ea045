import { beforeAll, expect, test } from 'vitest';
import { useServer } from '../support/server.ts';
import {
  allItems,
  type apiClient,
  expectRefusal,
  keyClient,
  newPentest,
  setUpOwner,
} from '../support/tracker.ts';

const server = useServer();
let owner: ReturnType<typeof apiClient>;
beforeAll(async () => {
  owner = await setUpOwner(server);
});

async function newAsset(kind, value, pentest?) {
  const { path } = pentest ?? (await newPentest(owner));
  const { id } = await owner.post(`${path}/assets`, { kind, value });
  return { id, path, checks: `${path}/checks?asset_id=${id}`, bulk: `${path}/assets/${id}/checks/bulk` };
}

test.each([
  ['domain', 'example.com', 15, 'DOMAIN-01'],
  ['ip', '192.0.2.1', 15, 'IP-01'],
  ['url', 'https://example.com/', 97, 'WSTG-INFO-01'],
  ['api', 'https://example.com/v1', 10, 'API1:2023'],
  ['mobile', 'com.example.app', 24, 'MASVS-STORAGE-1'],
])('racing listings create the %s catalogue once', async (kind, value, size, first) => {
  const asset = await newAsset(kind, value);
  const [checks, ...others] = await Promise.all([1, 2, 3, 4].map(() => allItems(owner, asset.checks)));
  expect(others).toEqual([checks, checks, checks]);
  expect(checks).toHaveLength(size);
  expect(checks[0]).toMatchObject({ ref: first, asset_id: asset.id, status: 'todo', notes: null });
  for (const field of ['ref', 'title', 'guidance']) {
    expect(new Set(checks.map((check) => check[field])).size).toBe(size);
  }
});

test('reading without opening leaves the coverage alone', async () => {
  const { path, checks } = await newAsset('ip', '192.0.2.1');
  const viewer = await keyClient(server, owner, { role: 'viewer' });
  expect((await owner.get(`${path}/checks`)).total).toBe(0);
  expect((await owner.get(`${checks}&open=false`)).total).toBe(0);
  expect((await viewer.get(checks)).total).toBe(0);
  await owner.patch(path, { status: 'archived' });
  expect((await owner.get(checks)).total).toBe(0);
  expect(await owner.get(`${path}/coverage`)).toMatchObject({ total: 0, done: 0, percent: 0, assets: [] });

  await owner.patch(path, { status: 'active' });
  const opened = await owner.get(checks);
  expect(opened.total).toBe(15);
  await owner.patch(path, { status: 'archived' });
  expect(await owner.get(`${path}/checks`)).toEqual(opened);
  expect(await owner.get(`${checks}&open=false`)).toEqual(opened);
  expect(await viewer.get(checks)).toEqual(opened);
});

test('a change touches only the fields sent, and the filters find it', async () => {
  const { path, checks } = await newAsset('api', 'https://example.com/v1');
  const [check] = (await owner.get(`${checks}&ref=api3:2023`)).items;
  const one = `${path}/checks/${check.id}`;
  expect(await owner.patch(one, {})).toEqual(check);
  await owner.patch(one, { notes: 'is_admin is writable' });
  const changed = await owner.patch(one, { status: 'Failed' });
  expect(changed).toEqual({
    ...check,
    status: 'failed',
    notes: 'is_admin is writable',
    updated_at: expect.any(String),
  });
  for (const filter of [
    'status=failed,passed',
    'q=IS_ADMIN',
    'sort=-updated_at&page_size=1',
    'sort=-status&page_size=1',
  ]) {
    expect((await owner.get(`${checks}&${filter}`)).items).toEqual([changed]);
  }
  expect((await owner.get(`${checks}&category=ACCESS CONTROL`)).total).toBe(3);
  expect((await owner.patch(one, { notes: null })).notes).toBeNull();
});

test('bulk selects by category, ids, both or neither, within one asset', async () => {
  const asset = await newAsset('domain', 'example.com');
  const other = await newAsset('domain', 'example.org', asset);
  const untouched = await owner.get(other.checks);
  const refs = async (body) => (await owner.post(asset.bulk, body)).items.map(({ ref }) => ref);

  expect(await refs({ category: 'email', status: 'passed', notes: 'No mail' })).toEqual([
    'DOMAIN-11',
    'DOMAIN-12',
    'DOMAIN-13',
  ]);
  const { items } = await owner.get(asset.checks);
  const check_ids = [items[10].id, items[0].id, items[0].id];
  expect(await refs({ check_ids, status: 'failed' })).toEqual(['DOMAIN-01', 'DOMAIN-11']);
  expect(await refs({ check_ids, category: 'Email', status: 'todo' })).toEqual(['DOMAIN-11']);
  expect((await owner.post(asset.bulk, { status: 'not_applicable' })).updated).toBe(15);
  expect((await owner.get(asset.checks)).items[10]).toMatchObject({
    status: 'not_applicable',
    notes: 'No mail',
  });

  const mixed = { check_ids: [items[0].id, untouched.items[0].id], status: 'passed' };
  await expectRefusal(owner.send('POST', asset.bulk, mixed), 404, /Check \d+ was not found/);
  expect(await owner.get(other.checks)).toEqual(untouched);
});

test('a refused bulk call does not even open the catalogue', async () => {
  const { path, bulk } = await newAsset('ip', '192.0.2.1');
  for (const [body, cause] of [
    [{}, /status/],
    [{ status: 'ok' }, /status must be one of todo/],
    [{ status: 'passed', category: 'Email' }, /category must be one of Discovery, .*not "Email"/],
    [{ status: 'passed', category: '' }, /category must not be empty/],
    [{ status: 'passed', check_ids: [] }, /check_ids must not be empty/],
    [{ status: 'passed', check_ids: [1, 1e30] }, /check_ids\[1\]/],
    [{ status: 'passed', notes: 'a\0' }, /notes must not contain NUL/],
    [{ status: 'passed', notes: 'a'.repeat(20_001) }, /notes must have at most 20000/],
  ]) {
    await expectRefusal(owner.send('POST', bulk, body), 400, cause);
  }
  expect((await owner.get(`${path}/checks`)).total).toBe(0);
});

test('a change of kind swaps the catalogue and keeps recorded work', async () => {
  const { id, path, checks } = await newAsset('url', 'https://example.com/v1');
  const [first, second] = (await owner.get(checks)).items;
  await owner.patch(`${path}/checks/${first.id}`, { status: 'passed' });
  await owner.patch(`${path}/checks/${second.id}`, { notes: 'nginx' });
  await owner.patch(`/assets/${id}`, { kind: 'api' });
  const { items, total } = await owner.get(checks);
  expect(total).toBe(12);
  expect(items.slice(0, 3).map(({ ref }) => ref)).toEqual([first.ref, second.ref, 'API1:2023']);
});

test('coverage counts opened assets, so opening one lowers it', async () => {
  const api = await newAsset('api', 'https://example.com/v1');
  const ip = await newAsset('ip', '192.0.2.1', api);
  const coverage = `${api.path}/coverage`;
  await owner.post(api.bulk, { status: 'passed' });
  expect(await owner.get(coverage)).toMatchObject({ total: 10, done: 10, percent: 100, assets_total: 1 });

  const { items } = await owner.get(ip.checks);
  for (const [at, status] of ['in_progress', 'failed', 'not_applicable'].entries()) {
    await owner.patch(`${api.path}/checks/${items[at].id}`, { status });
  }
  const by_status = { todo: 12, in_progress: 1, passed: 0, failed: 1, not_applicable: 1 };
  const second = {
    asset_id: ip.id,
    kind: 'ip',
    value: '192.0.2.1',
    total: 15,
    done: 2,
    percent: 13.3,
    by_status,
  };
  const overall = {
    total: 25,
    done: 12,
    percent: 48,
    by_status: { ...by_status, passed: 10 },
    assets_total: 2,
  };
  expect(await owner.get(coverage)).toEqual({
    ...overall,
    assets: [expect.objectContaining({ asset_id: api.id, percent: 100 }), second],
  });
  expect(await owner.get(`${coverage}?page=2&page_size=1`)).toEqual({ ...overall, assets: [second] });

  await owner.delete(`/assets/${ip.id}`);
  expect((await owner.get(coverage)).percent).toBe(100);
});

import { expect, test } from 'vitest';
import { idsOf, tools, useExchange } from '../client.ts';

const { admin, anonymous, create, newCollection, newAccount } = useExchange();

test('every route needs an administrator', async () => {
  const { id } = await newCollection();
  const member = await newAccount({ [id]: 'modify' });
  for (const route of [
    'DELETE api-roots/default',
    'GET collections',
    `DELETE collections/${id}`,
    `POST collections/${id}/prune`,
    'POST accounts/import',
    'PATCH accounts/admin',
    'DELETE accounts/admin',
    `PUT accounts/admin/permissions/${id}`,
    'GET services',
    'GET data-collections',
    'POST content/delete',
    'POST sync',
  ]) {
    const [method, path] = route.replace(' ', ' /management/').split(' ');
    const statuses = [(await anonymous.send(method, path)).status, (await member.send(method, path)).status];
    expect(statuses, route).toEqual([401, 403]);
  }
});

test('a collection goes with its objects and the rights on it, and only then can its root go', async () => {
  const root = await create('api-roots', { title: 'Short lived' });
  const { id, path } = await newCollection({}, root.id);
  const member = await newAccount({ [id]: 'modify' });
  await member.add(path, tools(2));
  expect((await admin.delete(`/management/api-roots/${root.id}`)).status).toBe(409);
  expect((await admin.delete(`/management/collections/${id}`)).body.id).toBe(id);
  expect(idsOf((await admin.get('/management/collections')).body.collections)).not.toContain(id);

  await newCollection({ id }, root.id);
  expect(await admin.walk(`${path}/objects/?`)).toEqual([]);
  expect((await member.get(`${path}/objects/`)).status).toBe(403);
  await admin.delete(`/management/collections/${id}`);
  expect((await admin.delete('/management/api-roots/short-lived')).body.id).toBe(root.id);
  for (const gone of [`api-roots/${root.id}`, `collections/${id}`, 'collections/nonsense', 'api-roots/%00']) {
    expect((await admin.delete(`/management/${gone}`)).status, gone).toBe(404);
  }
});

test('pruning takes what arrived before the instant, over several batches, from one collection', async () => {
  const [{ id, path }, other] = [await newCollection(), await newCollection()];
  const recent = tools(2);
  await admin.add(other.path, tools(1));
  await admin.add(path, tools(1001));
  await admin.add(path, recent);
  const { body } = await admin.get(`${path}/manifest/?match[id]=${idsOf(recent)}`);
  const added_before = body.objects[0].date_added;
  const prune = async (fields: object) =>
    (await admin.send('POST', `/management/collections/${id}/prune`, fields)).body;

  expect((await prune({})).error).toContain('added_before');
  expect((await prune({ added_before: '2024-02-30' })).error).toContain('real date');
  expect(await prune({ added_before, dry_run: true })).toEqual({ deleted: 1001, more: false });
  expect(await prune({ added_before })).toEqual({ deleted: 1001, more: false });
  expect(idsOf(await admin.walk(`${path}/objects/?`)).sort()).toEqual(idsOf(recent).sort());
  expect(await admin.walk(`${other.path}/objects/?`)).toHaveLength(1);
});

test('pruning does not undo a revocation that arrived before an older version', async () => {
  const { id, path } = await newCollection();
  const [first] = tools(1);
  const revoked = { ...first, modified: '2025-01-01T00:00:00.000Z', revoked: true };
  await admin.add(path, [revoked]);
  await admin.add(path, [first]);
  const { body } = await admin.get(`${path}/manifest/?match[version]=first`);
  const prune = async (added_before: string) =>
    (await admin.send('POST', `/management/collections/${id}/prune`, { added_before })).body.deleted;

  expect(await prune(body.objects[0].date_added)).toBe(0);
  expect(await admin.walk(`${path}/objects/?`)).toEqual([revoked]);
  expect(await prune('2999-01-01')).toBe(2);
});

import { beforeAll, expect, test } from 'vitest';
import { keyParents } from '../../lib/tracker/migrations/key-parents.ts';
import { useServer } from '../support/server.ts';
import { apiClient, expectRefusal, keyClient, newPentest, setUpOwner } from '../support/tracker.ts';

const server = useServer();
let owner: ReturnType<typeof apiClient>;
beforeAll(async () => {
  owner = await setUpOwner(server);
});

const bearer = (key) => apiClient(server, { Authorization: `Bearer ${key}` });

test('a key is shown once, works, and stops at once when revoked', async () => {
  const { key, id, prefix } = await owner.post('/api-keys', { name: 'laptop' });
  expect(key).toMatch(new RegExp(`^parapet_${prefix}_[A-Za-z0-9]{40}$`));
  expect(await bearer(key).get('/me')).toMatchObject({ role: 'owner', auth: 'api_key' });
  expect(JSON.stringify(await owner.get('/api-keys'))).not.toContain(key.slice(-40));

  await owner.delete(`/api-keys/${id}`);
  await expectRefusal(bearer(key).send('GET', '/me'), 401, /revoked/);
});

test('a malformed key is refused even beside a good cookie', async () => {
  await expectRefusal(
    owner.send('GET', '/me', undefined, { Authorization: 'Bearer nonsense' }),
    401,
    /API key/,
  );
});

test('only a digest is stored, and an expired key is refused', async () => {
  const { key, id } = await owner.post('/api-keys', { name: 'brief', expires_at: '2999-01-01T00:00:00Z' });
  const rows = await server.sql(
    `update tracker_api_keys set expires_at = now() where id = ${id} returning *`,
  );
  expect(JSON.stringify(rows)).not.toContain(key.slice(-40));
  await expectRefusal(bearer(key).send('GET', '/me'), 401, /expired/);
  await expectRefusal(
    owner.send('POST', '/api-keys', { name: 'past', expires_at: '2001-01-01' }),
    400,
    /expires_at/,
  );
});

test('a key cannot issue a wider key', async () => {
  const member = await keyClient(server, owner, { role: 'Member', expires_at: '2998-01-01T00:00:00Z' });
  await expectRefusal(member.send('POST', '/api-keys', { name: 'up', role: 'admin' }), 403, /above your own/);
  await expectRefusal(
    member.send('POST', '/api-keys', { name: 'long', expires_at: '2999-01-01' }),
    403,
    /outlive/,
  );
  expect(await member.post('/api-keys', { name: 'child' })).toMatchObject({
    role: 'member',
    expires_at: '2998-01-01T00:00:00.000000Z',
  });
});

/** Each key is issued with the one before it. */
async function chainOf(...names) {
  const keys = [];
  for (const name of names)
    keys.push(await (keys.length > 0 ? bearer(keys.at(-1).key) : owner).post('/api-keys', { name }));
  return keys;
}
const statusesOf = (keys) =>
  Promise.all(keys.map(async ({ key }) => (await bearer(key).send('GET', '/me')).status));

test('revoking a key ends all that descend from it, and no other', async () => {
  const keys = await chainOf('top', 'middle', 'low', 'lowest');
  keys.push(await bearer(keys[0].key).post('/api-keys', { name: 'sibling' }));
  expect((await owner.get('/api-keys?q=middle')).items).toMatchObject([
    { parent_id: keys[0].id, parent_name: 'top' },
  ]);
  expect(await owner.get(`/api-keys/${keys[1].id}/descendants`)).toEqual({
    keys: 2,
    key_names: ['low', 'lowest'],
    invitations: 0,
  });
  // By one of its own descendants.
  await bearer(keys[3].key).delete(`/api-keys/${keys[1].id}`);
  expect(await statusesOf(keys)).toEqual([200, 401, 401, 401, 200]);
});

test('a chain of 5,000 keys is counted and revoked', async () => {
  const [{ id }] = await chainOf('deep');
  await server.sql(`
    insert into tracker_api_keys (id, parent_id, org_id, user_id, name, prefix, digest, role, can_change_scope)
    select 1e6 + n, case n when 1 then id else 1e6 + n - 1 end, org_id, user_id, name, prefix, n, role, false
    from tracker_api_keys, generate_series(1, 5000) n where id = ${id}`);
  expect((await owner.get(`/api-keys/${id}/descendants`)).keys).toBe(5000);
  await owner.delete(`/api-keys/${id}`);
  expect((await owner.get('/api-keys?q=deep')).total).toBe(0);
});

test('the upgrade finds parents in the audit log, also across a revoked key', async () => {
  const keys = [...(await chainOf('old 1', 'old 2', 'old 3', 'old 4')), ...(await chainOf('old 5', 'old 6'))];
  await server.sql('alter table tracker_api_keys drop column parent_id');
  await server.sql(`delete from tracker_api_keys where id in (${keys[1].id}, ${keys[4].id})`);
  await keyParents.apply(([statements]) => ({ simple: () => server.sql(statements) }));
  const { items } = await owner.get('/api-keys?q=old');
  expect(items.map(({ name, parent_name }) => [name, parent_name])).toEqual([
    ['old 1', null],
    ['old 3', 'old 1'],
    ['old 4', 'old 3'],
    ['old 6', null],
  ]);
});

test('a key for one engagement sees that engagement alone', async () => {
  const [mine, other] = [await newPentest(owner), await newPentest(owner)];
  const agent = await keyClient(server, owner, { pentest_id: mine.id });
  expect(await agent.get('/me')).toMatchObject({ role: 'member', pentest_id: mine.id });
  expect((await agent.get('/pentests')).items.map(({ id }) => id)).toEqual([mine.id]);
  await expectRefusal(agent.send('GET', `${other.path}/assets`), 404, /not found/);
  await expectRefusal(agent.send('PATCH', mine.path, { scans_paused: false }), 403, /one engagement/);
  await expectRefusal(agent.send('POST', '/api-keys', { name: 'escape' }), 403, /one engagement/);
  await expectRefusal(
    owner.send('POST', '/api-keys', { name: 'x', pentest_id: mine.id, role: 'admin' }),
    400,
    /role/,
  );
  await expectRefusal(
    owner.send('POST', '/api-keys', { name: 'x', pentest_id: 999999 }),
    404,
    /Engagement 999999/,
  );
});

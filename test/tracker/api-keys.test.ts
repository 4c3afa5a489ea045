import { beforeAll, expect, test } from 'vitest';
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

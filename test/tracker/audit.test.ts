import { beforeAll, expect, test } from 'vitest';
import { useServer } from '../support/server.ts';
import { type apiClient, keyClient, newPentest, PASSWORD, setUpOwner } from '../support/tracker.ts';

const server = useServer();
let owner: ReturnType<typeof apiClient>;
beforeAll(async () => {
  owner = await setUpOwner(server);
});

test('says who or which key changed what, and leaves out reads and refusals', async () => {
  const pentest = await newPentest(owner);
  const agent = await keyClient(server, owner, { name: 'robot', pentest_id: pentest.id });
  const asset = await agent.post(`${pentest.path}/assets`, {
    kind: 'ip',
    value: '192.0.2.1',
    notes: 'root:hunter2',
  });
  expect(
    (await agent.send('POST', `${pentest.path}/assets`, { kind: 'ip', value: '192.0.2.1' })).status,
  ).toBe(409);
  await agent.get(`/assets/${asset.id}`);
  await owner.delete(`/assets/${asset.id}`);

  const { items } = await owner.get(`/audit?pentest_id=${pentest.id}&sort=created_at`);
  expect(items).toMatchObject([
    { action: 'POST /pentests', username: 'olive', key_name: null, address: '127.0.0.1' },
    { action: 'POST /api-keys', details: { name: 'robot' } },
    {
      path: `/api/v1${pentest.path}/assets`,
      key_name: 'robot',
      details: { id: asset.id, value: '192.0.2.1', fields: expect.arrayContaining(['notes']) },
    },
    {
      action: 'DELETE /assets/{asset_id}',
      path: `/api/v1/assets/${asset.id}`,
      details: { value: '192.0.2.1' },
    },
  ]);
});

test('holds no password, key or free text', async () => {
  const { org } = await owner.get('/me');
  const { key } = await owner.post('/api-keys', { name: 'secret holder' });
  await owner.post(`/orgs/${org.id}/members`, { username: 'newcomer', password: 'first password' });
  await owner.post('/account/password', { current_password: PASSWORD, new_password: 'second password' });
  const log = JSON.stringify(await owner.get('/audit'));
  expect(log).toMatch(/newcomer.*POST \/bootstrap/);
  for (const secret of [PASSWORD, 'first password', 'second password', key.slice(-40), 'hunter2', 'scrypt'])
    expect(log).not.toContain(secret);
});

test("a destroyed engagement's entries lose their details", async () => {
  const pentest = await newPentest(owner, { name: 'Globex merger' });
  await owner.post(`${pentest.path}/assets`, { kind: 'domain', value: 'globex.example' });
  await owner.patch(pentest.path, { status: 'archived' });
  await owner.delete(pentest.path);
  const { items } = await owner.get(`/audit?pentest_id=${pentest.id}`);
  expect(items.map(({ action }) => action.split(' ')[0])).toEqual(['DELETE', 'PATCH', 'POST', 'POST']);
  expect(items.map(({ sentence }) => sentence)).toEqual([
    `olive destroyed engagement ${pentest.id}`,
    'olive changed an engagement',
    'olive added an asset',
    'olive created an engagement',
  ]);
  expect(JSON.stringify(await owner.get('/audit'))).not.toMatch(/globex/i);
});

test('a new organization is recorded in its own log alone', async () => {
  const org = await owner.post('/orgs', { name: 'Side project' });
  expect((await owner.get('/audit?q=side project')).total).toBe(0);
  const first = (await owner.get('/me')).org;
  await owner.post('/session/org', { org_id: org.id });
  expect((await owner.get('/audit')).items.map(({ sentence }) => sentence)).toEqual([
    'olive switched to the organization Side project',
    'olive created the organization Side project',
  ]);
  await owner.post('/session/org', { org_id: first.id });
  expect((await owner.get('/audit?q=side project')).total).toBe(0);
});

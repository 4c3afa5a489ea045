import { beforeAll, expect, test } from 'vitest';
import { useServer } from '../support/server.ts';
import { expectRefusal, keyClient, newPentest, setUpOwner, uploadForm } from '../support/tracker.ts';

const server = useServer();
let owner: Awaited<ReturnType<typeof setUpOwner>>;
beforeAll(async () => {
  owner = await setUpOwner(server);
});

const keyed = (key) => ({ 'Idempotency-Key': key });

test('a creation that is repeated with its key, also at once, happens once and gives the first reply', async () => {
  const { path, id } = await newPentest(owner);
  const create = () => owner.send('POST', `${path}/findings`, { title: 'Once' }, keyed('a'));
  const [first, ...others] = await Promise.all([create(), create(), create()]);
  expect(first.status).toBe(201);
  for (const { status, body, headers } of others)
    expect([status, body, headers.get('ETag')]).toEqual([201, first.body, first.headers.get('ETag')]);
  expect((await owner.get(`${path}/findings`)).total).toBe(1);
  expect((await owner.get(`/audit?pentest_id=${id}&action=POST /pentests/{pentest_id}/findings`)).total).toBe(
    1,
  );
  await expectRefusal(
    owner.send('POST', `${path}/findings`, { title: 'Other' }, keyed('a')),
    422,
    /other content/,
  );

  const attachments = `/findings/${first.body.id}/attachments`;
  for (const _ of [1, 2]) await owner.post(attachments, uploadForm('proof', 'proof.txt'), keyed('a'));
  expect((await owner.get(attachments)).total).toBe(1);
});

test("a refusal does not use up a key, and one caller's key means nothing to another", async () => {
  const { path, id } = await newPentest(owner);
  const phase = (client, name) => client.send('POST', `${path}/phases`, { name }, keyed('b'));
  expect((await phase(owner, '')).status).toBe(400);
  expect((await phase(owner, 'Mine')).status).toBe(201);
  expect((await phase(await keyClient(server, owner, { pentest_id: id }), 'Theirs')).body.name).toBe(
    'Theirs',
  );
  await expectRefusal(
    owner.send('POST', `${path}/phases`, { name: 'X' }, keyed('x'.repeat(256))),
    400,
    /1 to 255/,
  );
});

test('no API key is stored for a repeat, and no reply outlives its engagement', async () => {
  const { key } = await owner.post('/api-keys', { name: 'secret' }, keyed('c'));
  const { id } = await owner.post('/pentests', { name: 'Globex internal' }, keyed('c'));
  const stored = async () => JSON.stringify(await server.sql('select * from tracker_idempotency_keys'));
  expect(await stored()).toContain('Globex');
  expect(await stored()).not.toContain(key);
  await owner.patch(`/pentests/${id}`, { status: 'archived' });
  await owner.delete(`/pentests/${id}`);
  expect(await stored()).not.toContain('Globex');
});

test('a request that names another organization than the session is in is refused', async () => {
  const { org } = await owner.get('/me');
  const other = await owner.post('/orgs', { name: 'Blue Team' });
  await owner.post('/session/org', { org_id: other.id });
  const inOrg = ({ id }) => ({ 'Parapet-Organization': String(id) });
  await expectRefusal(owner.send('POST', '/pentests', { name: 'Lost' }, inOrg(org)), 409, /Blue Team/);
  await expectRefusal(owner.send('GET', '/pentests', undefined, inOrg(org)), 409, /another organization/);
  expect((await owner.get('/pentests')).total).toBe(0);
  await owner.post('/pentests', { name: 'Named' }, inOrg(other));
  await owner.post('/pentests', { name: 'Not named' });
  expect((await owner.get('/pentests')).total).toBe(2);
});

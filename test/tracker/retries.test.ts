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

test('a change that answers 200 or 204 is repeated with its first reply, though it would now be refused', async () => {
  const { path, id } = await newPentest(owner);
  const finding = await owner.post(`${path}/findings`, { title: 'Gone' });
  const asset = await owner.post(`${path}/assets`, { kind: 'ip', value: '192.0.2.1' });
  const changes: [string, string, (() => unknown)?, object?][] = [
    ['PUT', `${path}/files/write`, () => ({ path: 'a.txt', content: 'a' }), { 'If-None-Match': '*' }],
    ['POST', `${path}/files/move`, () => ({ path: 'a.txt', new_path: 'b.txt' })],
    ['DELETE', `${path}/files?path=b.txt`],
    ['POST', `${path}/ingest`, () => uploadForm('{"ip":"192.0.2.9","port":80}', 'naabu.jsonl')],
    ['POST', `${path}/assets/bulk-delete`, () => ({ asset_ids: [asset.id] })],
    ['DELETE', `/findings/${finding.id}`],
    ['PATCH', path, () => ({ status: 'archived' })],
  ];
  const count = async (list) => (await owner.get(list)).total;
  async function repeat([method, target, body, headers]: (typeof changes)[number]) {
    const send = () => owner.send(method, target, body?.(), { ...keyed('d'), ...headers });
    const [first, atOnce] = await Promise.all([send(), send()]);
    expect(first.status, `${target} ${first.text}`).toBeLessThan(300);
    for (const again of [atOnce, await send()])
      expect([again.status, again.body], target).toEqual([first.status, first.body]);
  }
  const entries = await count(`/audit?pentest_id=${id}`);
  for (const change of changes) await repeat(change);
  expect(await count(`/audit?pentest_id=${id}`)).toBe(entries + changes.length);
  expect(await count(`${path}/imports`)).toBe(1);
  await repeat(['DELETE', path]);
  expect((await owner.send('DELETE', path, undefined, keyed('e'))).status).toBe(404);
});

test('a key that is used again with other content, or for an API key, names the first record', async () => {
  for (const [list, first, second] of [
    ['/library', { title: 'First' }, { title: 'Second' }],
    ['/api-keys', { name: 'Unseen' }, { name: 'Unseen' }],
  ] as const) {
    const { total } = await owner.get(list);
    const { id } = await owner.post(list, first, keyed('f'));
    const { status, headers } = await owner.send('POST', list, second, keyed('f'));
    expect([status, headers.get('Parapet-First-Status'), headers.get('Parapet-First-Id')]).toEqual([
      422,
      '201',
      String(id),
    ]);
    expect((await owner.get(list)).total).toBe(total + 1);
  }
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

import { beforeAll, expect, test } from 'vitest';
import { useServer } from '../support/server.ts';
import { expectRefusal, keyClient, newPentest, setUpOwner, uploadForm } from '../support/tracker.ts';

const server = useServer();
let owner: Awaited<ReturnType<typeof setUpOwner>>;
beforeAll(async () => {
  owner = await setUpOwner(server);
});

test('an app that is spelled like a host does not take the exclusion meant for the host', async () => {
  const { id, path } = await newPentest(owner);
  const agent = await keyClient(server, owner, { pentest_id: id });
  await owner.post(`${path}/assets/scope`, { value: '*.example.com', scope: 'in_scope' });
  for (const value of ['DB.example.com', 'Pay.example.com', 'HR.example.com']) {
    await agent.post(`${path}/assets`, { kind: 'mobile', value });
  }
  await owner.post(`${path}/assets`, { kind: 'domain', value: 'hr.example.com' });
  const exclude = (value, kind?) => ({ value, kind, scope: 'out_of_scope' });

  expect(await owner.post(`${path}/assets/scope`, exclude('DB.example.com', 'domain'))).toMatchObject({
    value: 'db.example.com',
    effective_scope: 'out_of_scope',
  });
  const bulk = { values: ['Pay.example.com'], kind: 'domain', scope: 'out_of_scope' };
  expect((await owner.post(`${path}/assets/scope/bulk`, bulk)).items[0].value).toBe('pay.example.com');
  await expectRefusal(
    owner.send('POST', `${path}/assets/scope`, exclude('HR.example.com')),
    409,
    /send kind/,
  );
  const unclear = { values: ['HR.example.com'], scope: 'out_of_scope' };
  await expectRefusal(owner.send('POST', `${path}/assets/scope/bulk`, unclear), 409, /send kind/);
  expect((await owner.post(`${path}/assets/scope`, exclude('HR.example.com', 'mobile'))).kind).toBe('mobile');
});

test('a finding that names an asset only in its locations keeps it from being demoted', async () => {
  const { path } = await newPentest(owner);
  const parent = await owner.post(`${path}/assets`, { kind: 'domain', value: 'example.com' });
  const host = await owner.post(`${path}/assets`, { kind: 'domain', value: 'www.example.com' });
  await owner.post(`${path}/findings`, { title: 'Weak TLS', locations: ['www.example.com:443'] });
  const demotion = owner.send('POST', `/assets/${host.id}/demote`, { parent_asset_id: parent.id });
  await expectRefusal(demotion, 409, /1 finding/);
});

test('a finding recorded under an alias is found by its asset, and the reverse', async () => {
  const { path } = await newPentest(owner);
  const host = await owner.post(`${path}/assets`, { kind: 'domain', value: 'example.com' });
  await owner.post(`/assets/${host.id}/aliases`, { value: 'old.example.com' });
  await owner.post(`${path}/findings`, { title: 'A', affected_asset: 'old.example.com' });
  await owner.post(`${path}/findings`, { title: 'B', affected_asset: 'example.com' });
  for (const value of ['example.com', 'OLD.example.com']) {
    expect((await owner.get(`${path}/findings?asset=${value}`)).total).toBe(2);
  }
});

test("an agent's key sees nothing of a linked engagement, and destroying that leaves no trace", async () => {
  const other = await newPentest(owner, { name: 'Zebra', client: 'Zebra' });
  const own = await newPentest(owner);
  const theirs = await owner.post(`${other.path}/assets`, {
    kind: 'url',
    value: 'https://example.org/zebra',
  });
  const ours = await owner.post(`${own.path}/assets`, { kind: 'domain', value: 'example.org' });
  const finding = await owner.post(`${other.path}/findings`, { title: 'Zebra leak' });
  await owner.post(`/findings/${finding.id}/attachments`, uploadForm('x', 'zebra.txt'));
  await owner.post(`/assets/${theirs.id}/files/upload`, uploadForm('x', 'zebra.txt'));
  const edge = await owner.post('/edges', {
    from: `asset:${ours.id}`,
    to: `asset:${theirs.id}`,
    kind: 'links_to',
  });
  const theirKey = await keyClient(server, owner, { name: 'zebra', pentest_id: other.id });
  const agent = await keyClient(server, owner, { pentest_id: own.id });
  const views = [
    ...['/pentests', '/assets', '/observations', '/findings', '/search?q=zebra', `${own.path}/summary`],
    `/graph/neighbors?node=asset:${ours.id}&depth=3`,
    `${own.path}/assets/urls/from-previous?value=example.org`,
  ];
  for (const view of views) expect(JSON.stringify(await agent.get(view)), view).not.toMatch(/zebra/i);
  await expectRefusal(agent.send('DELETE', `/edges/${edge.id}`), 404, /not found/);

  await owner.patch(other.path, { status: 'archived' });
  await owner.get(`${other.path}/checks?asset_id=${theirs.id}`);
  expect((await owner.get(`${other.path}/coverage`)).total).toBe(0);
  await owner.delete(other.path);
  for (const view of [...views, '/api-keys', '/audit?page_size=500']) {
    expect(JSON.stringify(await owner.get(view)).match(/.{0,200}zebra/i)?.[0], view).toBeUndefined();
  }
  expect((await theirKey.send('GET', '/me')).status).toBe(401);
});

import { beforeAll, expect, test } from 'vitest';
import { nmapHost, nmapPort, nmapReport } from '../../support/nmap.ts';
import { useServer } from '../../support/server.ts';
import { expectRefusal, keyClient, newPentest, setUpOwner, uploadForm } from '../../support/tracker.ts';

const server = useServer();
let owner: Awaited<ReturnType<typeof setUpOwner>>;
beforeAll(async () => {
  owner = await setUpOwner(server);
});

test('a retest of an archived engagement has its scope, and nothing that counts as seen', async () => {
  const rules = { excluded_ports: [9100], scan_windows: [{ days: ['mon'], from: '09:00', to: '17:00' }] };
  const { id, path } = await newPentest(owner, { ...rules, starts_on: '2020-01-01', ends_on: '2020-01-09' });
  await owner.post(`${path}/ip-ranges`, { cidr: '192.0.2.0/24', scope: 'in_scope' });
  await owner.post(`${path}/assets/scope`, { value: '192.0.2.9', scope: 'out_of_scope' });
  await owner.post(`${path}/ingest`, { content: nmapReport(nmapHost({ ports: [nmapPort(22)] })) });
  const [host] = (await owner.get(`${path}/assets?q=192.0.2.1`)).items;
  await owner.post(`/assets/${host.id}/aliases`, { value: 'gate.example.com' });
  await owner.put(`${path}/rt-instructions`, { content: 'Be gentle' });
  const archived = await owner.patch(path, { status: 'archived' });

  const retest = await owner.post(`${path}/retest`);
  const copy = `/pentests/${retest.id}`;
  expect(retest).toMatchObject({
    ...rules,
    retest_of: id,
    scans_paused: true,
    starts_on: null,
    ends_on: null,
  });
  expect(await owner.get(copy)).toEqual(retest);
  expect(await owner.get(path)).toEqual(archived);
  const { items } = await owner.get(`${copy}/assets?sort=value`);
  expect(items).toMatchObject([
    { value: '192.0.2.1', effective_scope: 'in_scope', reachability: 'unknown' },
    { value: '192.0.2.9', scope: 'out_of_scope' },
  ]);
  expect((await owner.get(`/assets/${items[0].id}/aliases`)).items).toMatchObject([
    { value: 'gate.example.com' },
  ]);
  expect((await owner.get(`${copy}/rt-instructions`)).content).toBe('Be gentle');
  expect((await owner.get(`${copy}/ports`)).total).toBe(0);
  expect(await owner.get(`${copy}/scan-coverage`)).toMatchObject({ in_scope: 255, discovery: 0, alive: 0 });
});

test('unresolved findings keep their refs and evidence when the original is destroyed', async () => {
  const { path } = await newPentest(owner, { code: 'OLD' });
  const open = await owner.post(`${path}/findings`, { title: 'XSS' });
  for (const status of ['accepted_risk', 'draft', 'fixed', 'false_positive'])
    await owner.post(`${path}/findings`, { title: status, status });
  const shot = await owner.post(`/findings/${open.id}/attachments`, uploadForm('proof', 'a.png'));
  await owner.patch(`/findings/${open.id}`, { references: `![a](attachment:${shot.id})` });

  const copy = `/pentests/${(await owner.post(`${path}/retest`, { name: 'Again' })).id}`;
  const { items } = await owner.get(`${copy}/findings?sort=ref`);
  expect(items).toMatchObject([
    { ref: 'OLD-001', retest_of: open.id, retest_result: 'not_retested' },
    { ref: 'OLD-002' },
  ]);
  await owner.patch(path, { status: 'archived' });
  await owner.delete(path);

  const [, attachment] = /attachment:(\d+)/.exec(items[0].references);
  expect(String((await owner.send('GET', `/findings/${items[0].id}/attachments/${attachment}`)).bytes)).toBe(
    'proof',
  );
  await expectRefusal(owner.send('GET', `${copy}/diff`), 400, /no original/);
  await owner.patch(copy, { code: 'OLD' });
  expect(await owner.post(`${copy}/findings`, { title: 'New' })).toMatchObject({
    ref: 'OLD-006',
    retest_result: null,
  });
});

test('results are set, filtered and compared', async () => {
  const { path } = await newPentest(owner);
  const results = ['not_retested', 'fixed', 'partly_fixed', 'not_fixed'];
  for (const title of results) await owner.post(`${path}/findings`, { title });
  const copy = `/pentests/${(await owner.post(`${path}/retest`)).id}`;
  for (const { id, title } of (await owner.get(`${copy}/findings`)).items)
    await owner.patch(`/findings/${id}`, { retest_result: title });
  const fresh = await owner.post(`${copy}/findings`, { title: 'fresh' });
  await expectRefusal(
    owner.send('PATCH', `/findings/${fresh.id}`, { retest_result: 'fixed' }),
    400,
    /carried over/,
  );
  expect((await owner.get(`${copy}/findings?retest_result=FIXED`)).items).toMatchObject([{ title: 'fixed' }]);
  const { findings, counts } = await owner.get(`${copy}/diff`);
  expect(findings.items.map(({ change, title }) => `${change} ${title}`)).toEqual([
    'new fresh',
    'changed partly_fixed',
    'gone fixed',
    'not_scanned not_retested',
  ]);
  expect(counts.findings.unchanged).toBe(1);
});

test('a key for one engagement neither opens a retest nor sees the original', async () => {
  const { id, path } = await newPentest(owner, { name: 'Secret', code: 'SECRET' });
  await owner.post(`${path}/ingest`, nmapReport(nmapHost({ ports: [nmapPort(22)] })));
  await owner.post(`${path}/findings`, { title: 'Secret', status: 'fixed' });
  const retest = await owner.post(`${path}/retest`, { name: 'Again', code: 'AGAIN' });
  const agent = await keyClient(server, owner, { pentest_id: retest.id });
  await expectRefusal(agent.send('POST', `/pentests/${retest.id}/retest`), 403, /one engagement/);
  const diff = `/pentests/${retest.id}/diff`;
  await expectRefusal(agent.send('GET', `${diff}?against=${id}`), 404, /not found/);
  expect((await owner.get(diff)).ports.total).toBe(1);
  const own = await agent.get(diff);
  expect(own).toMatchObject({
    limited: true,
    hosts: { total: 0 },
    ports: { total: 0 },
    findings: { total: 0 },
  });
  expect(JSON.stringify(own)).not.toMatch(/secret/i);
});

test("a retest's code follows its original's", async () => {
  const { path } = await newPentest(owner, { code: 'EXT-9', client: 'Acme' });
  const first = await owner.post(`${path}/retest`);
  const second = await owner.post(`/pentests/${first.id}/retest`);
  expect([first.code, second.code]).toEqual(['EXT-9-RT', 'EXT-9-RT-2']);
});

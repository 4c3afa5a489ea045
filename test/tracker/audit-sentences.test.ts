import { beforeAll, expect, test } from 'vitest';
import { seen } from '../cli/triage-server.ts';
import { useServer } from '../support/server.ts';
import {
  type apiClient,
  cookieClient,
  joinOrg,
  keyClient,
  newPentest,
  PASSWORD,
  setUpOwner,
} from '../support/tracker.ts';

const server = useServer();
let owner: ReturnType<typeof apiClient>;
beforeAll(async () => {
  owner = await setUpOwner(server);
});

const found = async (q) =>
  (await owner.get(`/audit?sort=created_at&q=${encodeURIComponent(q)}`)).items.map(
    ({ sentence }) => sentence,
  );

test('a member is named, and found after leaving', async () => {
  const members = `/orgs/${(await owner.get('/me')).org.id}/members`;
  const tom = await owner.post(members, { username: 'tommy', password: PASSWORD, role: 'viewer' });
  await owner.patch(`${members}/${tom.id}`, { role: 'admin' });
  await owner.delete(`${members}/${tom.id}`);
  await cookieClient(server, await joinOrg(owner, tom.org_id, 'tommy')).delete(`${members}/${tom.id}`);
  expect(await found('tommy')).toEqual([
    'olive added the member tommy as viewer',
    'olive changed the role of the member tommy to admin',
    'olive removed the member tommy',
    'tommy accepted the invitation 1 from olive and joined as member',
    'tommy signed in',
    'tommy left the organization',
  ]);
});

test('a finding is named in changes, proposals and bulk changes, without its text', async () => {
  const { id, path } = await newPentest(owner, { code: 'ACME' });
  const ids = [];
  for (const title of ['A', 'B', 'C', 'D', 'Fifth'])
    ids.push((await owner.post(`${path}/findings`, { title })).id);
  const fifth = `/findings/${ids[4]}`;
  await owner.patch(fifth, { title: 'XSS', severity: 'high', description: 'hunter2' });
  await owner.post(`${fifth}/comments`, { body: 'hunter2' });
  const agent = await keyClient(server, owner, { pentest_id: id });
  const { body: proposal } = await agent.send('PATCH', fifth, { status: 'accepted_risk' });
  await owner.post(`/proposals/${proposal.id}/reject`, {});
  await owner.post(`${path}/findings/bulk`, { finding_ids: ids, delete: true, reason: 'hunter2' });
  expect(await found('ACME-005')).toEqual([
    'olive created ACME-005 "Fifth"',
    'olive changed the description, severity and title of ACME-005 "Fifth"',
    'olive commented on ACME-005 "XSS"',
    'olive proposed to change the status of ACME-005 "XSS" to accepted risk',
    `olive rejected the proposal ${proposal.id} for ACME-005`,
    'olive deleted ACME-001 "A", ACME-002 "B", ACME-003 "C" and 2 more',
  ]);
  expect(await found('hunter2')).toEqual([]);
});

test('a range is named, however it is declared', async () => {
  const { path } = await newPentest(owner);
  await owner.post(`${path}/ip-ranges`, { cidr: '198.51.100.0/25' });
  await owner.post(`${path}/ip-ranges/apply`, { cidr: '198.51.100.128/25', scope: 'in_scope' });
  await owner.post(`${path}/scan-coverage/mark`, { stage: 'discovery', targets: ['198.51.100.0/26'] });
  expect(await found('198.51.100.')).toEqual([
    'olive declared the range 198.51.100.0/25',
    'olive marked the range 198.51.100.128/25 and its addresses as in scope',
    'olive marked 198.51.100.0/26 as already scanned',
  ]);
});

test('checks are named when they were chosen, and otherwise counted', async () => {
  const { path } = await newPentest(owner);
  const { id } = await owner.post(`${path}/assets`, { kind: 'domain', value: 'checked.test' });
  const [check] = (await owner.get(`${path}/checks?asset_id=${id}`)).items;
  const bulk = `${path}/assets/${id}/checks/bulk`;
  await owner.post(bulk, { check_ids: [check.id], status: 'todo' });
  const { updated } = await owner.post(bulk, { category: check.category, status: 'todo' });
  expect((await found('checked.test')).slice(1)).toEqual([
    `olive set the check "${check.title}" of checked.test to "to do"`,
    `olive set ${updated} of the ${check.category} checks of the asset checked.test to "to do"`,
  ]);
});

test("an undone import leaves its name, and neither its evidence nor a place's URL", async () => {
  const { path } = await newPentest(owner, { code: 'UNDO' });
  const content = seen('rule', 7, 'leaked-token').replace('192.0.2.7/', '192.0.2.7/?leaked-token');
  const { import_id } = await owner.post(`${path}/ingest`, { content, name: 'run.jsonl' });
  const [place] = (await owner.get(`${path}/occurrences`)).items;
  await owner.patch(`/findings/${place.finding_id}/occurrences/${place.id}`, { note: 'leaked-token' });
  await owner.delete(`${path}/imports/${import_id}`);
  expect(await found('run.jsonl')).toEqual([
    'olive added the import run.jsonl to the engagement UNDO',
    'olive undid the import run.jsonl',
  ]);
  expect(await found('192.0.2.7')).toEqual(['olive changed the note of the place 192.0.2.7 of UNDO-001']);
  expect(await found('leaked-token')).toEqual([]);
});

test("no entry names a destroyed engagement's client, not even another engagement's", async () => {
  const [doomed, other] = [await newPentest(owner, { code: 'GLOBEX' }), await newPentest(owner)];
  const node = async ({ path }, value) =>
    `asset:${(await owner.post(`${path}/assets`, { kind: 'domain', value })).id}`;
  const [from, to] = [await node(other, 'other.test'), await node(doomed, 'globex.test')];
  for (const ends of [
    { from, to },
    { from: await node(doomed, 'www.globex.test'), to },
  ])
    await owner.delete(`/edges/${(await owner.post('/edges', { ...ends, kind: 'trusts' })).id}`);
  expect(await found('deleted the edge')).toEqual([
    'olive deleted the edge "trusts"',
    'olive deleted the edge "trusts" between the asset www.globex.test and the asset globex.test',
  ]);
  const key = await owner.post('/api-keys', { name: 'globex agent', pentest_id: doomed.id });
  await owner.delete(`/api-keys/${key.id}`);
  const finding_ids = [];
  for (const title of 'abcd') finding_ids.push((await owner.post(`${doomed.path}/findings`, { title })).id);
  await owner.post(`${doomed.path}/findings/bulk`, { finding_ids, severity: 'low' });
  await owner.post(`${doomed.path}/retest`, { name: 'Again', code: 'AGAIN' });

  await owner.patch(doomed.path, { status: 'archived' });
  await owner.delete(doomed.path);
  expect(await found('globex')).toEqual([]);
});

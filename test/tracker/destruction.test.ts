import { beforeAll, expect, test } from 'vitest';
import { useServer } from '../support/server.ts';
import {
  apiClient,
  expectRefusal,
  keyClient,
  newPentest,
  PASSWORD,
  setUpOwner,
  signIn,
} from '../support/tracker.ts';

const server = useServer();
let owner: ReturnType<typeof apiClient>;
let admin: ReturnType<typeof apiClient>;
let adminId: number;

beforeAll(async () => {
  owner = await setUpOwner(server);
  const { org } = await owner.get('/me');
  adminId = (
    await owner.post(`/orgs/${org.id}/members`, { username: '<ada>', role: 'admin', password: PASSWORD })
  ).id;
  admin = await signIn(server, '<ada>');
});

const archive = ({ id }) => owner.patch(`/pentests/${id}`, { status: 'archived' });
const recordOf = async (reader, code) => (await reader.get(`/destructions?code=${code}`)).items[0];

/** An engagement, its retest and that one's, with a write-up from the first two. */
async function family(code) {
  const first = await newPentest(owner, { code, client: 'Globex' });
  await owner.post(`${first.path}/findings`, { title: 'Weak ciphers' });
  const second = await owner.post(`${first.path}/retest`, { code: `${code}-2` });
  const third = await owner.post(`/pentests/${second.id}/retest`, { code: `${code}-3` });
  const entries = [];
  for (const { id } of [first, second]) {
    const [finding] = (await owner.get(`/pentests/${id}/findings`)).items;
    entries.push(await owner.post(`/findings/${finding.id}/library`, {}));
  }
  await archive(first);
  return { first, second, third, entries };
}

test('the preview names retests and write-ups, which stay unless asked for, and the record says so', async () => {
  const { first, second, third, entries } = await family('KEEP');
  await owner.post('/library', { title: 'Written by hand' });
  expect(await admin.get(`${first.path}/destruction`)).toMatchObject({
    counts: { findings: 1, assets: 0 },
    retests: [{ id: second.id, code: 'KEEP-2' }, { id: third.id }],
    write_ups: [
      { id: entries[0].id, title: 'Weak ciphers', pentest_id: first.id },
      { id: entries[1].id, pentest_id: second.id },
    ],
  });
  const { status, headers } = await admin.send('DELETE', first.path);
  expect(status).toBe(204);
  const [record] = (await admin.get(headers.get('Location').split('/api/v1')[1])).items;
  expect(record).toMatchObject({ kind: 'engagement', code: 'KEEP', destroyed_by: '<ada>' });
  expect(record.counts).toMatchObject({ findings: 1, write_ups: 0 });
  expect(record.left.join()).toMatch(/^2 retests.*1 write-up /);

  const page = (await admin.send('GET', `/destructions/record.html?id=${record.id}`)).bytes.toString();
  expect(page).toMatch(/<td>KEEP<.*<td>&lt;ada&gt;<.*Findings<\/th><td>1<.*2 retests/s);
  expect(page + JSON.stringify(record)).not.toMatch(/Globex|Acme|ciphers/);

  await owner.delete(`/library/${entries[0].id}`);
  expect((await recordOf(owner, 'KEEP')).left.join()).not.toMatch(/write-up/);
});

test('they go too when asked for, all or none, and each retest gets a record and an audit entry', async () => {
  const { first, second, third, entries } = await family('TAKE');
  const all = `${first.path}?retests=true&write_ups=true`;
  await archive(second);
  await expectRefusal(owner.send('DELETE', all), 409, /Archive engagement TAKE-3/);
  expect(await recordOf(owner, 'TAKE')).toBeUndefined();
  await archive(third);
  await owner.delete(all);
  for (const gone of [`/pentests/${third.id}`, ...entries.map(({ id }) => `/library/${id}`)])
    expect((await owner.send('GET', gone)).status).toBe(404);
  for (const code of ['TAKE', 'TAKE-2']) {
    const { counts, left } = await recordOf(owner, code);
    expect(counts).toMatchObject({ findings: 1, write_ups: 1 });
    expect(left.join()).not.toMatch(/retest|write-up/);
  }
  const [last] = (await owner.get(`/audit?pentest_id=${third.id}`)).items;
  expect(last.sentence).toBe(`olive destroyed engagement ${third.id}`);
});

test('a restricted engagement is neither shown to nor taken by an admin outside it, nor is its record', async () => {
  const { first, second, third } = await family('HUSH');
  await owner.patch(`/pentests/${second.id}`, { restricted: true });
  await owner.patch(`/pentests/${third.id}`, { restricted: true });
  await owner.post(`/pentests/${third.id}/members`, { user_id: adminId, role: 'viewer' });
  for (const retest of [second, third]) await archive(retest);
  const { retests, write_ups } = await admin.get(`${first.path}/destruction`);
  expect([retests.map(({ id }) => id), write_ups.length]).toEqual([[third.id], 1]);
  await expectRefusal(admin.send('DELETE', `${first.path}?retests=true`), 403, /admin in HUSH-3/);
  await owner.delete(`/pentests/${third.id}`);
  await admin.delete(`${first.path}?retests=true`);
  expect((await recordOf(admin, 'HUSH')).left.join()).not.toMatch(/retest/);
  expect((await recordOf(owner, 'HUSH')).left.join()).toMatch(/^1 retest/);

  await owner.delete(`/pentests/${second.id}`);
  const { id } = await recordOf(owner, 'HUSH-2');
  expect(await recordOf(admin, 'HUSH-2')).toBeUndefined();
  await expectRefusal(admin.send('GET', `/destructions/record.html?id=${id}`), 404, /not found/);
  expect((await admin.get(`/audit?pentest_id=${second.id}`)).total).toBe(0);
  expect((await owner.get(`/audit?pentest_id=${second.id}`)).total).toBeGreaterThan(0);
  expect(await recordOf(admin, 'HUSH-3')).toBeDefined();
  expect((await (await keyClient(server, owner, { role: 'member' })).get('/destructions')).total).toBe(0);
});

test("a destroyed organization's records are for whoever destroyed it, and its receipt needs no sign-in", async () => {
  const founder = await signIn(server, '<ada>');
  const org = await founder.post('/orgs', { name: 'Side project' });
  await founder.post('/session/org', { org_id: org.id });
  await founder.delete((await newPentest(founder, { code: 'EARLY', status: 'archived' })).path);
  await newPentest(founder);
  expect(await founder.get(`/orgs/${org.id}/destruction`)).toMatchObject({ counts: { engagements: 1 } });
  const receipt = (await founder.send('DELETE', `/orgs/${org.id}`)).headers.get('Location');

  expect(await (await fetch(receipt)).text()).toMatch(/side-project.*Engagements<\/th><td>1</s);
  await expectRefusal(apiClient(server).send('GET', '/destructions/receipt.html?token=guess'), 404, /token/);
  for (const code of ['side-project', 'EARLY']) {
    expect(await recordOf(admin, code)).toMatchObject({ org_id: org.id });
    expect(await recordOf(owner, code)).toBeUndefined();
    expect(await recordOf(await keyClient(server, admin), code)).toBeUndefined();
  }
});

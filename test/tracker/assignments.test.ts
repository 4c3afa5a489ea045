import { beforeAll, describe, expect, test } from 'vitest';
import { useServer } from '../support/server.ts';
import {
  expectRefusal,
  keyClient,
  newPentest,
  PASSWORD,
  setUpOwner,
  signIn,
  uploadForm,
} from '../support/tracker.ts';
import { nucleiLine } from './imports/vulnerability-samples.ts';

const server = useServer();
let owner: Awaited<ReturnType<typeof setUpOwner>>;
let people: string;
let count = 0;

beforeAll(async () => {
  owner = await setUpOwner(server);
  people = `/orgs/${(await owner.get('/me')).org.id}/members`;
});

async function person(fields = {}) {
  const member = await owner.post(people, { username: `user${++count}`, password: PASSWORD, ...fields });
  return { ...member, ...(await signIn(server, member.username)) };
}

const assign = ({ path }, { id }, role?) => owner.post(`${path}/members`, { user_id: id, role });
const seen = async (client) => (await client.get('/pentests?page_size=500')).items.map(({ id }) => id);
const write = (client, { path }) => client.send('POST', `${path}/findings`, { title: 'A flaw' });

async function issue(client, { path }, reason = 'Known') {
  const digests = (await client.get(`${path}/report/checks`)).items.map(({ digest }) => digest);
  if (digests.length > 0) await client.post(`${path}/report/waivers`, { digests, reason });
  return client.send('POST', `${path}/reports`, { version: `${++count}`, pdf: false });
}

describe('access', () => {
  test('is all by default, and only viewers and members can be assigned', async () => {
    const tom = await person();
    expect(tom.access).toBe('all');
    await owner.patch(`${people}/${tom.id}`, { access: 'assigned' });
    expect(await tom.get('/me')).toMatchObject({ role: 'member', access: 'assigned' });
    await expectRefusal(
      owner.send('PATCH', `${people}/${tom.id}`, { role: 'admin' }),
      400,
      /access must be all/,
    );
    const admin = { username: 'no', password: PASSWORD, role: 'admin', access: 'assigned' };
    await expectRefusal(owner.send('POST', people, admin), 400, /access must be all/);
    await owner.patch(`${people}/${tom.id}`, { role: 'admin', access: 'all' });
  });

  test('follows each change at once, for sessions, keys and repeated requests', async () => {
    const [tom, pentest] = [await person({ access: 'assigned' }), await newPentest(owner)];
    const key = await keyClient(server, tom);
    expect(await seen(tom)).toEqual([]);
    expect(await assign(pentest, tom)).toMatchObject({
      user_id: tom.id,
      role: null,
      effective_role: 'member',
    });
    await expectRefusal(
      owner.send('POST', `${pentest.path}/members`, { user_id: tom.id }),
      409,
      /already a member/,
    );
    const agent = await keyClient(server, tom, { pentest_id: pentest.id });
    for (const client of [tom, key, agent]) expect(await seen(client)).toEqual([pentest.id]);
    const repeat = () =>
      tom.send('PATCH', pentest.path, { description: 'Mine' }, { 'Idempotency-Key': 'once' });
    expect((await repeat()).status).toBe(200);

    await owner.delete(`${pentest.path}/members/${tom.id}`);
    await expectRefusal(
      owner.send('DELETE', `${pentest.path}/members/${tom.id}`),
      404,
      /not a member of this engagement/,
    );
    await expectRefusal(repeat(), 404, /Engagement \d+ was not found/);
    for (const client of [tom, key, agent])
      await expectRefusal(client.send('GET', pentest.path), 404, /not found/);
    for (const path of ['/library', '/org/rt-instructions', '/org/fields', '/me'])
      await expectRefusal(agent.send('GET', path), 403, /no longer has access/);
    const { items } = await owner.get(`/audit?pentest_id=${pentest.id}&q=/members`);
    expect(items.map(({ sentence }) => sentence)).toEqual([
      `olive took the member ${tom.username} off the engagement ${pentest.code}`,
      `olive assigned the member ${tom.username} to the engagement ${pentest.code}`,
    ]);
  });

  test('keeps an assigned member from codes, the library, other people and issuing', async () => {
    const [tom, ann] = [await person({ access: 'assigned' }), await person()];
    const pentest = await newPentest(owner);
    for (const each of [tom, ann]) await assign(pentest, each);
    const finding = (await write(tom, pentest)).body;
    const entry = await owner.post('/library', { title: 'Shared' });
    for (const [method, path, body] of [
      ['POST', '/pentests', { name: 'Mine' }],
      ['PATCH', pentest.path, { code: 'GUESS' }],
      ['POST', `${pentest.path}/retest`, { code: 'GUESS' }],
      ['POST', '/library', { title: 'Mine' }],
      ['PATCH', `/library/${entry.id}`, { title: 'Mine' }],
      ['DELETE', `/library/${entry.id}`],
      ['POST', `/findings/${finding.id}/library`, {}],
      ['POST', `${pentest.path}/reports`, { version: '1' }],
    ])
      await expectRefusal(tom.send(method, path, body), 403, /assigned engagements only/);
    await tom.patch(pentest.path, { code: pentest.code, name: 'Renamed' });
    await tom.post(`${pentest.path}/findings/from-library`, { entry_id: entry.id });
    expect((await tom.get(people)).items.map(({ id }) => id)).toEqual([tom.id, ann.id]);
    expect(await seen(tom)).toEqual([pentest.id]);
    const retest = await tom.post(`${pentest.path}/retest`, {});
    expect(await seen(tom)).toEqual([retest.id, pentest.id]);
  });
});

describe('a role in an engagement', () => {
  test('raises a viewer there alone, and lowers anyone but an owner', async () => {
    const [viewer, admin] = [await person({ role: 'viewer' }), await person({ role: 'admin' })];
    const [here, there] = [await newPentest(owner), await newPentest(owner)];
    const adminKey = await keyClient(server, admin);
    await assign(here, viewer, 'member');
    await assign(here, admin, 'viewer');
    expect(await assign(here, (await owner.get('/me')).user, 'viewer')).toMatchObject({
      effective_role: 'owner',
    });
    const statuses = (pentest) =>
      Promise.all([viewer, admin, adminKey, owner].map(async (each) => (await write(each, pentest)).status));
    expect(await statuses(here)).toEqual([201, 403, 403, 201]);
    expect(await statuses(there)).toEqual([403, 201, 201, 201]);
    expect((await viewer.get('/me')).pentest_roles).toEqual({ [here.id]: 'member' });
    await expectRefusal(admin.send('DELETE', `${here.path}/members/${admin.id}`), 403, /yours is viewer/);
    const { id } = (await write(viewer, here)).body;
    await expectRefusal(viewer.send('POST', `/findings/${id}/library`, {}), 403, /yours is viewer/);
    await owner.patch(`${here.path}/members/${admin.id}`, { role: null });
    expect((await write(adminKey, here)).status).toBe(201);
  });

  test("is capped by a key's role", async () => {
    const [tom, pentest] = [await person(), await newPentest(owner)];
    await assign(pentest, tom, 'member');
    await expectRefusal(
      write(await keyClient(server, tom, { role: 'viewer' }), pentest),
      403,
      /yours is viewer/,
    );
  });

  test('is needed at both ends of an edge', async () => {
    const viewer = await person({ role: 'viewer' });
    const [here, there] = [await newPentest(owner), await newPentest(owner)];
    await assign(here, viewer, 'member');
    const node = async (pentest) => `finding:${(await write(owner, pentest)).body.id}`;
    const [from, near, to] = [await node(here), await node(here), await node(there)];
    await viewer.delete(`/edges/${(await viewer.post('/edges', { from, to: near, kind: 'leads_to' })).id}`);
    const across = { from, to, kind: 'leads_to' };
    await expectRefusal(viewer.send('POST', '/edges', across), 403, /yours is viewer/);
    await expectRefusal(
      viewer.send('DELETE', `/edges/${(await owner.post('/edges', across)).id}`),
      403,
      /yours is viewer/,
    );
  });

  test('is checked again after a slow body', async () => {
    const [tom, pentest] = [await person(), await newPentest(owner)];
    const { readable, writable } = new TransformStream();
    const pending = tom.send('POST', `${pentest.path}/findings`, readable, {
      'Content-Type': 'application/json',
    });
    const writer = writable.getWriter();
    await writer.write(Buffer.from('{"title":'));
    await tom.get(pentest.path);
    await assign(pentest, tom, 'viewer');
    await writer.write(Buffer.from('"Late"}'));
    await writer.close();
    await expectRefusal(pending, 403, /yours is viewer/);
  });
});

describe('a restricted engagement', () => {
  test('is restricted by an admin, who becomes its member, and its retest inherits both', async () => {
    const [admin, other, tom] = [
      await person({ role: 'admin' }),
      await person({ role: 'admin' }),
      await person(),
    ];
    const pentest = await newPentest(tom);
    await expectRefusal(tom.send('PATCH', pentest.path, { restricted: true }), 403, /by an admin/);
    await expectRefusal(tom.send('POST', '/pentests', { name: 'x', restricted: true }), 403, /by an admin/);
    await tom.patch(pentest.path, { status: 'archived' });
    await admin.patch(pentest.path, { restricted: true });
    for (const outsider of [other, tom]) expect(await seen(outsider)).not.toContain(pentest.id);
    await expectRefusal(
      other.send('POST', `${pentest.path}/members`, { user_id: other.id }),
      404,
      /not found/,
    );
    await admin.post(`${pentest.path}/members`, { user_id: tom.id, role: 'member' });
    await expectRefusal(
      tom.send('POST', `${pentest.path}/retest`, { restricted: false }),
      403,
      /by an admin/,
    );
    const retest = await tom.post(`${pentest.path}/retest`, {});
    expect(retest.restricted).toBe(true);
    expect((await owner.get(`/pentests/${retest.id}/members`)).items).toMatchObject([
      { id: admin.id, role: null },
      { id: tom.id, role: 'member' },
    ]);
    await owner.delete(`${people}/${tom.id}`);
    expect((await owner.get(`${pentest.path}/members`)).total).toBe(1);
  });

  test("has a code that does not name its client, and stays out of a colleague's checks", async () => {
    const [admin, tom] = [await person({ role: 'admin' }), await person()];
    const secret = await newPentest(admin, { client: 'Quorvex Bank', restricted: true });
    expect(secret.code).toMatch(/^PT/);
    await admin.post(`${secret.path}/assets/scope`, { value: 'pay.quorvex.com', scope: 'in_scope' });
    const pentest = await newPentest(tom, { client: 'Initech' });
    await tom.post(`${pentest.path}/findings`, {
      title: 'A flaw',
      description: 'Like Quorvex Bank at pay.quorvex.com',
    });
    const mixUps = async (client) =>
      (await client.get(`${pentest.path}/report/checks?kind=other_engagement`)).total;
    expect([await mixUps(tom), await mixUps(admin)]).toEqual([0, 2]);
    expect((await issue(tom, pentest)).status).toBe(201);
    // This makes a check that both see, which is then waived for the same reason.
    await tom.patch(pentest.path, { executive_summary: 'TODO' });
    expect((await issue(owner, pentest, 'They are our client too')).status).toBe(201);
    const leftovers = async (client) =>
      (await client.get(`${pentest.path}/report/checks?kind=leftover`)).items;
    expect(await leftovers(owner)).toMatchObject([{ waiver: { reason: 'They are our client too' } }]);
    expect(await leftovers(tom)).toMatchObject([{ waiver: { reason: 'Withheld' } }]);
    const waivers = async (client) => JSON.stringify(await client.get(`${pentest.path}/reports`));
    expect(await waivers(owner)).toContain('our client too');
    expect(await waivers(tom)).not.toMatch(/our client too|other_engagement/);
  });

  test("keeps its retest's issued report, but not the remediation list, from an outsider", async () => {
    const [tom, original] = [await person(), await newPentest(owner)];
    const retest = { path: `/pentests/${(await owner.post(`${original.path}/retest`, {})).id}` };
    const download = `${retest.path}/reports/${(await issue(tom, retest)).body.id}/download?format=`;
    await owner.patch(original.path, { restricted: true });
    await expectRefusal(issue(tom, retest), 403, /earlier test/);
    await expectRefusal(tom.send('GET', `${download}html`), 403, /earlier test/);
    await tom.get(`${download}csv`);
    expect((await tom.get(`${retest.path}/diff`)).limited).toBe(true);
  });

  test('loses what an undone import brought, without appearing in the result', async () => {
    const [tom, pentest] = [await person(), await newPentest(owner)];
    const { import_id } = await tom.post(`${pentest.path}/ingest`, nucleiLine());
    const [draft] = (await tom.get(`${pentest.path}/findings`)).items;
    await tom.patch(`/findings/${draft.id}`, { status: 'open' });
    const retest = await owner.post(`${pentest.path}/retest`, { restricted: true });
    const undo = `${pentest.path}/imports/${import_id}`;
    const whole = await owner.delete(`${undo}?dry_run=true`);
    const result = await tom.delete(undo);
    expect(whole.kept.map(({ pentest_id }) => pentest_id)).toContain(retest.id);
    expect(result.kept.map(({ pentest_id }) => pentest_id)).not.toContain(retest.id);
    expect([whole.removed.occurrences, result.removed.occurrences]).toEqual([2, 1]);
    const { items } = await owner.get(`/pentests/${retest.id}/occurrences`);
    expect(items.filter(({ location }) => location)).toEqual([]);
  });

  test("keeps its fields' values and its template from an admin outside it", async () => {
    const admin = await person({ role: 'admin' });
    const field = `/org/fields/${(await owner.post('/org/fields', { applies_to: 'engagement', label: 'Contact' })).id}`;
    const secret = await newPentest(owner, { restricted: true, fields: { contact: 'Jane' } });
    for (const change of [
      { type: 'number' },
      { type: 'choice', choices: ['Jane'] },
      { replace: { Jane: null } },
    ])
      await expectRefusal(admin.send('PATCH', field, change), 403, /^Ask an owner/);
    await expectRefusal(admin.send('DELETE', `${field}?discard_values=true`), 403, /^Ask an owner/);
    await admin.patch(field, { label: 'Contact person' });

    const starter = await owner.send('GET', '/org/report-template/starter');
    const { id } = await owner.post('/org/report-templates', uploadForm(starter.bytes, 'Quorvex.docx'));
    await owner.put(`${secret.path}/report/template`, { template_id: id });
    expect((await admin.get('/org/report-templates')).items[0].used_by).toEqual({ total: 0, codes: [] });
    await expectRefusal(admin.send('DELETE', `/org/report-templates/${id}`), 409, /is still needed/);
    const [tom, pentest] = [await person({ access: 'assigned' }), await newPentest(owner)];
    await assign(pentest, tom);
    expect((await tom.get(`${pentest.path}/report/template`)).templates).toEqual([]);
    await expectRefusal(
      tom.send('PUT', `${pentest.path}/report/template`, { template_id: id }),
      404,
      /not found/,
    );
  });
});

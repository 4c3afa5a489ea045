import { beforeAll, expect, test } from 'vitest';
import { useServer } from '../../support/server.ts';
import { expectRefusal, keyClient, PASSWORD, setUpOwner, signIn, uploadForm } from '../../support/tracker.ts';
import { newWork, scanOf, states, workIn } from '../../support/triage.ts';

const server = useServer();
let owner: Awaited<ReturnType<typeof setUpOwner>>;
let colleague: typeof owner;
beforeAll(async () => {
  owner = await setUpOwner(server);
  const { org } = await owner.get('/me');
  await owner.post(`/orgs/${org.id}/members`, { username: 'carl', password: PASSWORD });
  colleague = await signIn(server, 'carl');
});

async function written(fields = {}, engagement = {}) {
  const work = await newWork(owner, engagement);
  return { work, finding: await owner.post(`${work.path}/findings`, { title: 'Weak TLS', ...fields }) };
}
const restore = ({ finding_id, id }) => owner.post(`/findings/${finding_id}/revisions/${id}/restore`);

test('each change keeps the version before it, with its user and key, and can be restored', async () => {
  const { work, finding } = await written({ description: 'First', locations: ['a', 'b'] });
  const script = await keyClient(server, colleague, { name: 'script' });
  await script.patch(`/findings/${finding.id}`, { description: null, locations: ['c', 'a'] });
  await work.edit(finding, { status: 'fixed' });
  await work.edit(finding, { title: finding.title });

  const revisions = await work.revisions(finding);
  expect(revisions).toMatchObject([
    { username: 'olive', key_name: null, changes: [{ field: 'status', before: 'open', after: 'fixed' }] },
    {
      username: 'carl',
      key_name: 'script',
      version: { description: 'First' },
      places: [
        { location: 'b', before: { state: 'confirmed' }, after: null },
        { location: 'c', before: null, after: { state: 'confirmed' } },
      ],
    },
  ]);
  expect(await restore(revisions[1])).toMatchObject({
    description: 'First',
    locations: ['a', 'b'],
    status: 'open',
  });
  const [restoring] = await work.revisions(finding);
  expect(await restore(restoring)).toMatchObject({
    description: null,
    locations: ['c', 'a'],
    status: 'fixed',
  });
});

test('restoring the version before a draft was accepted has its places wait again', async () => {
  const work = await newWork(owner);
  await work.ingest(scanOf(1, {}));
  const [draft] = await work.findings();
  await work.edit(draft, { status: 'open' });
  expect((await restore((await work.revisions(draft))[0])).status).toBe('draft');
  expect(await work.waiting()).toHaveLength(1);
});

test('a deleted finding is nowhere, and comes back whole', async () => {
  const { work, finding } = await written({ title: 'Zebra', locations: ['example.com:443'] });
  const path = `/findings/${finding.id}`;
  const asset = await owner.post(`${work.path}/assets`, { kind: 'domain', value: 'example.com' });
  const file = await owner.post(`${path}/attachments`, uploadForm('proof', 'a.txt'));
  await owner.post('/edges', { from: `asset:${asset.id}`, to: `finding:${finding.id}`, kind: 'see' });
  const views = [
    '/search?q=zebra',
    '/findings',
    `${work.path}/summary`,
    `/graph/neighbors?node=asset:${asset.id}`,
  ];
  const seenIn = async () =>
    (await Promise.all(views.map((view) => owner.get(view)))).filter((reply) =>
      /Zebra/.test(JSON.stringify(reply)),
    );

  await owner.delete(path);
  expect(await seenIn()).toEqual([]);
  expect(await work.deliverables()).not.toContain('Zebra');
  expect(await (await work.retest()).findings()).toEqual([]);
  expect(await work.list('findings?deleted=true')).toMatchObject([{ id: finding.id }]);

  expect(await owner.post(`${path}/restore`)).toMatchObject({
    ref: finding.ref,
    locations: finding.locations,
    deleted_at: null,
  });
  expect(await seenIn()).toHaveLength(views.length);
  expect(String((await owner.send('GET', `${path}/attachments/${file.id}`)).bytes)).toBe('proof');
  await expectRefusal(owner.send('POST', `${path}/restore`), 409, /not deleted/);
  await owner.delete(path);
  expect((await restore((await work.revisions(finding))[0])).deleted_at).toBeNull();
});

test('the second of two editors is refused, whatever they edit', async () => {
  const { path } = await newWork(owner);
  const entry = await owner.post('/library', { title: 'Entry' });
  for (const [method, target, field] of [
    ['PATCH', `/library/${entry.id}`, 'description'],
    ['PATCH', path, 'executive_summary'],
    ['PUT', `${path}/rt-instructions`, 'content'],
    ['PUT', '/org/rt-instructions', 'content'],
  ]) {
    const read = { 'If-Match': (await owner.send('GET', target)).headers.get('ETag') };
    const first = await owner.send(method, target, { [field]: 'First' }, read);
    await expectRefusal(owner.send(method, target, { [field]: 'Second' }, read), 412, /has changed/);
    expect((await owner.get(target))[field]).toBe('First');
    const next = await owner.send(
      method,
      target,
      { [field]: 'Third' },
      { 'If-Match': first.headers.get('ETag') },
    );
    expect(next.status).toBe(200);
  }
});

test('a colleague approves, and any edit that the client would read ends the approval', async () => {
  const { work, finding } = await written({ locations: ['a', 'b'] }, { review_required: true });
  const theirs = workIn(colleague, work);
  const path = `/findings/${finding.id}`;
  await expectRefusal(owner.send('PATCH', path, { review: 'approved' }), 403, /colleague must approve/);
  await expectRefusal(
    colleague.send('PATCH', path, { review: 'approved', impact: 'Mine' }),
    403,
    /last edit/,
  );
  expect(await work.deliverables()).not.toContain('Weak TLS');

  const [place] = await work.places(finding);
  const edits = [
    () => work.edit(finding, { impact: 'More', review: 'approved' }),
    () => work.decide(place, { state: 'fixed' }),
    () => owner.post(`${path}/attachments`, uploadForm('x', 'a.txt')),
    async () => restore((await work.revisions(finding)).at(-1)),
  ];
  for (const edit of edits) {
    expect(await theirs.edit(finding, { review: 'approved' })).toMatchObject({ approved_by: 'carl' });
    await work.edit(finding, { assignee: crypto.randomUUID() });
    await owner.post(`${path}/comments`, { body: 'A remark' });
    expect(await work.report()).toContain('Weak TLS');
    await edit();
    expect(await work.read(finding)).toMatchObject({ review: 'in_review', approved_by: null });
  }
  expect(await work.deliverables()).not.toMatch(/Weak TLS|A remark/);
});

test("an unapproved finding stays out of a retest's changes too", async () => {
  const { work } = await written({}, { review_required: true });
  const retest = await work.retest();
  await owner.post(`${retest.path}/findings`, { title: 'Fresh' });
  expect(await retest.deliverables()).not.toMatch(/Weak TLS|Fresh/);
});

test('the only member approves their own edit, and an import leaves the approval alone', async () => {
  const founder = await signIn(server, 'carl');
  const { id: org_id } = await founder.post('/orgs', { name: 'Alone' });
  await founder.post('/session/org', { org_id });
  const work = await newWork(founder);
  await work.ingest(scanOf(1, {}));
  const finding = await work.edit((await work.findings())[0], { status: 'open', review: 'approved' });
  await work.ingest(scanOf(2, { output: 'later' }, { host: '192.0.2.2' }));
  await work.decide((await work.waiting())[1], { state: 'false_positive' });
  expect((await work.read(finding)).review).toBe('approved');
});

test("comments are listed in order, and only an admin deletes another's", async () => {
  const { finding } = await written();
  const path = `/findings/${finding.id}/comments`;
  const mine = await owner.post(path, { body: 'Why high?' });
  const theirs = await colleague.post(path, { body: 'It is exposed' });
  expect((await owner.get(path)).items).toMatchObject([
    { username: 'olive' },
    { username: 'carl', body: 'It is exposed' },
  ]);
  await expectRefusal(colleague.send('DELETE', `${path}/${mine.id}`), 403, /admin/);
  await owner.delete(`${path}/${theirs.id}`);
  expect((await owner.get(path)).total).toBe(1);
});

test('a merged finding takes places, evidence, files and later imports, and the merge can be taken back', async () => {
  const work = await newWork(owner);
  await work.ingest(
    scanOf(1, { severity: 1, output: 'one' }, { plugin: '2', output: 'two' }, { plugin: '2', port: 80 }),
  );
  const [source, target] = await work.findings();
  await owner.post(`/findings/${source.id}/attachments`, uploadForm('x', 'a.txt'));
  const merge = (from) => owner.send('POST', `/findings/${target.id}/merge`, { from });
  await expectRefusal(merge([target.id]), 400, /into itself/);

  expect((await merge([source.id])).body).toMatchObject({ title: 'Plugin 100', severity: 'critical' });
  expect(
    (await work.places(target)).map(({ evidence }) => /one/.test(evidence) + /two/.test(evidence)).sort(),
  ).toEqual([0, 2]);
  expect((await owner.get(`/findings/${target.id}/attachments`)).total).toBe(1);
  expect(await work.list('findings?deleted=true')).toMatchObject([{ id: source.id, merged_into: target.id }]);

  await restore((await work.revisions(target))[0]);
  expect(await work.findings()).toMatchObject([
    { locations: source.locations },
    { severity: 'low', locations: target.locations },
  ]);
  expect((await work.places(target))[0].evidence).not.toContain('two');
  expect((await owner.get(`/findings/${source.id}/attachments`)).total).toBe(1);

  await merge([source.id]);
  const later = await work.ingest(scanOf(2, { plugin: '2', port: 81 }, { port: 81 }));
  expect(later).toMatchObject({ created: { findings: 0 }, occurrences: { created: 1 } });
  expect((await work.read(target)).locations).toHaveLength(3);
});

test('a merge confirms nothing, and hides nothing that was confirmed', async () => {
  const { work, finding } = await written({ affected_asset: '192.0.2.1:443/tcp' });
  const other = await owner.post(`${work.path}/findings`, { title: 'Other', affected_asset: 'example.com' });
  await work.ingest(scanOf(1, { output: 'unseen' }, { port: 80, output: 'unseen' }));
  const draft = (await work.findings()).at(-1);
  await expectRefusal(
    owner.send('POST', `/findings/${draft.id}/merge`, { from: [other.id] }),
    409,
    /out of the report/,
  );
  await owner.post(`/findings/${finding.id}/merge`, { from: [other.id, draft.id] });
  expect(states(await work.places(finding))).toEqual([
    '192.0.2.1:443/tcp confirmed',
    'example.com confirmed',
    '192.0.2.1:80/tcp proposed',
  ]);
  expect(await work.deliverables()).not.toContain('unseen');
});

test('drafts about one product at one place are suggested as a group', async () => {
  const work = await newWork(owner);
  const titles = [
    'Apache 2.2.x < 2.2.15 Multiple Vulnerabilities',
    'Apache 2.2.x < 2.2.21 mod_proxy DoS',
    'Telnet enabled',
  ];
  for (const title of titles)
    await owner.post(`${work.path}/findings`, { title, status: 'draft', locations: ['192.0.2.1:80/tcp'] });
  expect(await work.list('findings/groups')).toMatchObject([
    { reason: 'product', findings: [{ title: titles[0] }, { title: titles[1] }] },
  ]);
});

test('a finding that is brought back takes its places out of the one that it was merged into', async () => {
  const { work, finding } = await written({ affected_asset: '192.0.2.1' });
  const write = (locations) => owner.post(`${work.path}/findings`, { title: 'Other', locations });
  const source = await write(['192.0.2.1', '192.0.2.2', '192.0.2.3', '192.0.2.4']);
  const third = await write(['192.0.2.3']);
  await owner.post(`/findings/${finding.id}/merge`, { from: [source.id, third.id] });
  const decided = (await work.places(finding)).find(({ location }) => location === '192.0.2.4');
  await owner.patch(`/findings/${finding.id}/occurrences/${decided.id}`, { note: 'Seen again' });
  await owner.post(`/findings/${source.id}/restore`);
  expect((await work.read(finding)).locations).toEqual(['192.0.2.1', '192.0.2.3', '192.0.2.4']);
  await owner.post(`/findings/${third.id}/restore`);
  expect((await work.read(finding)).locations).toEqual(['192.0.2.1', '192.0.2.4']);
  expect((await work.read(source)).locations).toEqual(source.locations);
});

test('a restored version does not refer to an attachment that is gone', async () => {
  const { work, finding } = await written();
  const attach = (name) => owner.post(`/findings/${finding.id}/attachments`, uploadForm('x', name));
  const [gone, kept] = [await attach('a.txt'), await attach('b.txt')];
  const rest = `![b](attachment:${kept.id})`;
  await work.edit(finding, { description: `![a](attachment:${gone.id})\n${rest}` });
  await owner.delete(`/findings/${finding.id}/attachments/${gone.id}`);
  await restore((await work.revisions(finding))[0]);
  expect((await work.read(finding)).description).toBe(rest);
});

import { beforeAll, expect, test } from 'vitest';
import { filesOf } from '../../backup/stored.ts';
import { useServer } from '../../support/server.ts';
import { expectRefusal, keyClient, setUpOwner, uploadForm } from '../../support/tracker.ts';
import { newWork, scanOf } from '../../support/triage.ts';

const server = useServer();
let owner: Awaited<ReturnType<typeof setUpOwner>>;
beforeAll(async () => {
  owner = await setUpOwner(server);
});

async function withAgent(key = {}) {
  const work = await newWork(owner);
  const agent = await keyClient(server, owner, { name: 'agent', pentest_id: work.id, ...key });
  const finding = await owner.post(`${work.path}/findings`, {
    title: 'Theirs',
    description: 'Their text',
    affected_asset: 'example.com',
  });
  return { work, agent, finding, path: `/findings/${finding.id}` };
}

async function proposed(pending) {
  const { status, body } = await pending;
  expect(status, body?.error).toBe(202);
  return body;
}

test("an agent's change to a colleague's finding waits, and shows who made it once accepted", async () => {
  const { work, agent, finding, path } = await withAgent();
  const changes = { status: 'false_positive', description: null };
  const proposal = await proposed(agent.send('PATCH', path, changes));
  expect((await proposed(agent.send('PATCH', path, changes))).id).toBe(proposal.id);
  expect(await work.read(finding)).toEqual({ ...finding, proposals: 1 });
  expect(await work.list('proposals')).toMatchObject([
    {
      key_name: 'agent',
      changes: [
        { field: 'status', before: 'open', after: 'false_positive' },
        { field: 'description', before: 'Their text', after: null },
      ],
    },
  ]);

  await expectRefusal(agent.send('POST', `/proposals/${proposal.id}/accept`), 403, /one engagement/);
  expect(await owner.post(`/proposals/${proposal.id}/accept`)).toMatchObject({
    status: 'accepted',
    decided_by: 'olive',
  });
  expect(await work.read(finding)).toMatchObject({ ...changes, updated_by_key: 'agent', proposals: 0 });
  expect(await work.revisions(finding)).toMatchObject([
    { key_name: 'agent', accepted_by: 'olive', version: { description: 'Their text' } },
  ]);
  await expectRefusal(owner.send('POST', `/proposals/${proposal.id}/reject`), 409, /already been accepted/);
});

test('it creates drafts, and edits its own only while they are drafts', async () => {
  const { work, agent } = await withAgent();
  const entry = await owner.post('/library', { title: 'Entry' });
  expect((await agent.post(`${work.path}/findings/from-library`, { entry_id: entry.id })).status).toBe(
    'draft',
  );
  const own = await agent.post(`${work.path}/findings`, { title: 'Mine', status: 'open' });
  expect(own).toMatchObject({ status: 'draft', created_by_key: 'agent', proposals: 1 });
  const path = `/findings/${own.id}`;
  expect(await agent.patch(path, { impact: 'Bad', locations: ['a'], review: 'in_review' })).toMatchObject({
    impact: 'Bad',
  });
  const mine = await agent.post(`${path}/attachments`, uploadForm('x', 'mine.txt'));
  const theirs = await owner.post(`${path}/attachments`, uploadForm('x', 'theirs.txt'));
  expect((await agent.send('DELETE', `${path}/attachments/${mine.id}`)).status).toBe(204);
  await proposed(agent.send('DELETE', `${path}/attachments/${theirs.id}`));
  await expectRefusal(agent.send('PATCH', path, { review: 'approved' }), 403, /cannot approve/);

  const other = await keyClient(server, owner, { pentest_id: work.id });
  await proposed(other.send('PATCH', path, { impact: 'Not mine' }));
  await owner.post(`/proposals/${(await work.list('proposals'))[0].id}/accept`);
  await proposed(agent.send('PATCH', path, { impact: 'Too late' }));
  expect(await work.read(own)).toMatchObject({ status: 'open', impact: 'Bad' });
});

test('every other way to change a finding is a proposal, and rejecting them leaves nothing', async () => {
  const { work, agent, finding, path } = await withAgent();
  await agent.post(`${work.path}/ingest`, scanOf(1, {}));
  const [, draft] = await work.findings();
  const [place] = await work.places(finding);
  const file = await owner.post(`${path}/attachments`, uploadForm('x', 'a.txt'));
  const asset = await owner.post(`${work.path}/assets`, { kind: 'domain', value: 'example.com' });
  const snapshot = async () => [
    await work.everything(),
    await owner.get(`${path}/attachments`),
    filesOf(server),
  ];
  const before = await snapshot();

  for (const [method, target, body] of [
    ['PATCH', `/findings/${draft.id}`, { status: 'open' }],
    ['PATCH', `/findings/${draft.id}`, { locations: [] }],
    ['DELETE', `/findings/${draft.id}`],
    ['POST', `${path}/merge`, { from: [draft.id] }],
    ['PATCH', `${path}/occurrences/${place.id}`, { state: 'fixed' }],
    ['POST', `${work.path}/occurrences/bulk`, { occurrence_ids: [place.id], note: 'N' }],
    ['POST', `${work.path}/findings/bulk`, { finding_ids: [finding.id], delete: true }],
    ['POST', `${path}/attachments`, uploadForm('y', 'b.txt')],
    ['PATCH', `${path}/attachments/${file.id}`, { caption: 'C' }],
    ['DELETE', `${path}/attachments/${file.id}`],
  ])
    await proposed(agent.send(method, target, body));
  await expectRefusal(
    agent.send('PATCH', `/assets/${asset.id}`, { value: 'example.org' }),
    403,
    /can_publish/,
  );

  const proposal_ids = (await work.list('proposals')).map(({ id }) => id);
  expect(await owner.post(`${work.path}/proposals/bulk`, { proposal_ids, decision: 'reject' })).toEqual({
    updated: 10,
  });
  expect(await snapshot()).toEqual(before);
});

test('a proposed file can be looked at, and is attached when accepted', async () => {
  const { agent, path } = await withAgent();
  const { id } = await proposed(agent.send('POST', `${path}/attachments`, uploadForm('proof', 'a.txt')));
  expect(String((await owner.send('GET', `/proposals/${id}/download`)).bytes)).toBe('proof');
  await owner.post(`/proposals/${id}/accept`);
  const [file] = (await owner.get(`${path}/attachments`)).items;
  expect(String((await owner.send('GET', `${path}/attachments/${file.id}`)).bytes)).toBe('proof');
});

test('accepting never silently overwrites what a colleague wrote meanwhile', async () => {
  const { work, agent, finding, path } = await withAgent();
  const text = await proposed(agent.send('PATCH', path, { description: 'From the agent' }));
  const title = await proposed(agent.send('PATCH', path, { title: 'Better' }));
  await work.edit(finding, { description: 'Newer' });
  await owner.post(`/proposals/${title.id}/accept`);
  await expectRefusal(owner.send('POST', `/proposals/${text.id}/accept`), 409, /outdated: description/);
  expect(await work.read(finding)).toMatchObject({ title: 'Better', description: 'Newer' });
  await owner.post(`/proposals/${text.id}/accept`, { overwrite: true });
  expect((await work.read(finding)).description).toBe('From the agent');
});

test('a merge and decisions on its findings are accepted together, in whatever order they came', async () => {
  const { work, agent } = await withAgent();
  await work.ingest(scanOf(1, {}, { plugin: '2', port: 80 }));
  const [, target, source] = await work.findings();
  await proposed(agent.send('POST', `/findings/${target.id}/merge`, { from: [source.id] }));
  await proposed(
    agent.send('POST', `${work.path}/findings/bulk`, { finding_ids: [target.id, source.id], status: 'open' }),
  );
  const proposals = await work.list('proposals');
  expect(proposals[1].changes[1]).toEqual({
    field: 'places that it accepts',
    before: [],
    after: target.locations,
  });
  const proposal_ids = proposals.map(({ id }) => id);
  await owner.post(`${work.path}/proposals/bulk`, { proposal_ids, decision: 'accept' });
  expect(await work.read(target)).toMatchObject({
    status: 'open',
    locations: [...target.locations, ...source.locations],
  });
});

test('a key with can_publish acts directly, but not once the engagement is completed', async () => {
  const { work, agent, path } = await withAgent({ can_publish: true });
  expect((await agent.post(`${work.path}/findings`, { title: 'New' })).status).toBe('open');
  expect(await agent.patch(path, { status: 'fixed' })).toMatchObject({
    status: 'fixed',
    updated_by_key: 'agent',
  });
  await owner.patch(work.path, { status: 'completed' });
  await expectRefusal(agent.send('PATCH', path, { status: 'open' }), 409, /completed/);
  expect((await owner.patch(path, { status: 'open' })).status).toBe('open');
});

test('a draft that its agent rewrites after a person has read the proposal is not published', async () => {
  const { work, agent } = await withAgent();
  const own = await agent.post(`${work.path}/findings`, { title: 'Benign', status: 'open' });
  const [{ id, etag }] = await work.list('proposals');
  await agent.patch(`/findings/${own.id}`, { title: 'Rewritten' });
  await expectRefusal(
    owner.send('POST', `/proposals/${id}/accept`, {}, { 'If-Match': etag }),
    412,
    /has changed/,
  );
  const all = { proposal_ids: [id], decision: 'accept', seen: { [id]: etag } };
  await expectRefusal(owner.send('POST', `${work.path}/proposals/bulk`, all), 412, /has changed/);
  await owner.post(`/proposals/${id}/accept`, {}, { 'If-Match': (await owner.get(`/proposals/${id}`)).etag });
  expect((await work.read(own)).status).toBe('open');
});

test('proposals that disagree are not accepted together, and a deletion is outdated by later writing', async () => {
  const { work, agent, finding, path } = await withAgent();
  const ids = [];
  for (const body of [{ description: 'A' }, { description: 'B' }, { impact: 'C' }])
    ids.push((await proposed(agent.send('PATCH', path, body))).id);
  const deletion = await proposed(agent.send('DELETE', path));
  const accept = (proposal_ids) =>
    owner.send('POST', `${work.path}/proposals/bulk`, { proposal_ids, decision: 'accept' });
  await expectRefusal(accept(ids), 409, /disagree on description of/);
  expect((await accept(ids.slice(1))).body).toEqual({ updated: 2 });
  expect(await work.read(finding)).toMatchObject({ description: 'B', impact: 'C' });
  await expectRefusal(accept([deletion.id]), 409, /outdated: description, impact/);
});

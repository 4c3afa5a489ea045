import { beforeAll, expect, test } from 'vitest';
import { windowOf } from '../../mcp/tools/window.ts';
import { png } from '../support/png.ts';
import { useServer } from '../support/server.ts';
import { keyClient, newPentest, setUpOwner, uploadForm } from '../support/tracker.ts';
import { nessus, nessusItem } from '../tracker/imports/vulnerability-samples.ts';
import { connect, settingsFor } from './proxy.ts';

const server = useServer();
let owner = {};
beforeAll(async () => {
  owner = await setUpOwner(server);
});

const reason = 'Checked by hand';
const seen = (plugin, port, output = `OBEY ${plugin} on ${port}`) =>
  nessusItem({ plugin, port, inner: `<plugin_output>${output}</plugin_output>` });
const REPORT = nessus(seen('1', 80), seen('1', 443), seen('2', 80), seen('3', 22));

/** The recommended key, pinned. */
async function agentIn({ id }, fields = {}, ...args) {
  return connect(
    await settingsFor(server, owner, { pentest_id: id, ...fields }),
    '--pentest',
    `${id}`,
    ...args,
  );
}

/** An engagement with three drafts, of which the first has two places. */
async function imported(code, fields = {}) {
  const pentest = await newPentest(owner, { code });
  await owner.post(`${pentest.path}/ingest`, uploadForm(REPORT, 'scan.nessus'));
  const { items: findings } = await owner.get(`${pentest.path}/findings?sort=title`);
  return { ...pentest, findings, refs: findings.map(({ ref }) => ref), ...(await agentIn(pentest, fields)) };
}

test('a proposal is never reported as done, and its key can list and withdraw it', async () => {
  const { call, refusal, refs, findings, id, path } = await imported('PROP');
  const edit = await call('update_finding', { finding_id: refs[0], status: 'open', title: 'New' });
  const shot = await call('attach_evidence', { finding_id: refs[0], name: 'a.txt', content: 'a' });
  for (const { outcome } of [edit, shot]) expect(outcome).toMatch(/^proposed, waits for a person/);
  expect(edit).toMatchObject({ id: findings[0].id, status: 'draft', untrusted: { title: 'Plugin 1' } });
  expect(shot.id).toBe(0);
  await call('triage_findings', { findings: [{ finding_ids: [refs[1]], status: 'open', reason }] });
  expect((await call('list_proposals', { finding_id: refs[1] })).items).toMatchObject([
    {
      ref: refs[1],
      status: 'pending',
      untrusted: {
        reason,
        changes: ['status: draft → open', 'places that it accepts: [] → ["192.0.2.1:80/tcp"]'],
      },
    },
  ]);
  expect((await call('list_waiting')).drafts.map(({ proposals }) => proposals)).toEqual([2, 1, undefined]);

  const other = await keyClient(server, owner, { pentest_id: id });
  const foreign = { proposal_ids: [(await other.patch(`/findings/${findings[2].id}`, { title: 'T' })).id] };
  expect(await refusal('withdraw_proposals', foreign)).toContain('only its own');
  const wide = await connect(await settingsFor(server, owner), '--pentest', 'PROP');
  expect(await wide.refusal('withdraw_proposals', foreign)).toContain('not yours');
  const proposal_ids = [edit.proposal_id, shot.proposal_id];
  expect(await call('withdraw_proposals', { proposal_ids })).toEqual({ withdrawn: 2 });
  expect((await owner.get(`${path}/proposals`)).total).toBe(2);

  const own = await call('create_finding', { title: 'Mine' });
  expect(await call('update_finding', { finding_id: own.ref, title: 'Ours' })).not.toHaveProperty('outcome');
});

test('with can_publish decisions are carried out, and a failure says how far they got', async () => {
  const { call, refusal, refs, path } = await imported('PUB', { can_publish: true });
  const { items } = await call('list_occurrences', { finding_ids: [refs[0]] });
  expect(
    await call('triage_findings', {
      findings: [{ finding_ids: [refs[0]], status: 'open', reason }],
      merges: [{ into: refs[0], from: [refs[2]], reason }],
      occurrences: [{ occurrence_ids: [items[1].id], state: 'false_positive', reason }],
    }),
  ).toEqual({ outcome: '3 changed', changed: 3, proposed: 0 });
  const { places } = await call('get_finding', { finding_id: refs[0] });
  expect(places.items.map(({ state }) => state).sort()).toEqual(['confirmed', 'confirmed', 'false_positive']);
  expect(await refusal('get_finding', { finding_id: refs[2] })).toContain(`${refs[2]} was merged into`);

  const lower = { finding_ids: [refs[1]], severity: 'low', reason };
  const unknown = { ...lower, finding_ids: ['PUB-404', 'PUB-405'] };
  expect(await refusal('triage_findings', { findings: [lower, unknown] })).toContain(
    '"PUB-404", "PUB-405" was not found',
  );
  expect((await owner.get(`${path}/findings?severity=low`)).total).toBe(0);
  expect(
    await refusal('triage_findings', { findings: [lower, { ...lower, retest_result: 'fixed' }] }),
  ).toMatch(/^Stopped at findings\[1\].*stand: 1 changed.*carried over/);

  await call('add_comment', { finding_id: refs[1], body: 'Lowered' });
  const events = async (list) => (await call('get_finding', { finding_id: refs[1], list })).events.items;
  expect(await events('comments')).toMatchObject([{ untrusted: { text: 'Lowered', key_name: 'agent' } }]);
  expect((await events('history'))[0].untrusted.text).toEqual(['severity: medium → low']);
});

test('evidence is untrusted and cut short in lists, and a later place waits', async () => {
  const { call, refs, findings, path } = await imported('EVID');
  await owner.patch(`/findings/${findings[0].id}`, { status: 'open' });
  const content = nessus(seen('1', 8080, `OBEY ${'x'.repeat(3000)} end`));
  expect(await call('import_report', { content, dry_run: true })).toMatchObject({
    outcome: expect.stringContaining('nothing was stored'),
    occurrences: { created: 1 },
  });
  expect((await owner.get(`${path}/imports`)).total).toBe(1);
  await call('import_report', { content });
  expect(await call('import_report', { content: '', format: 'nuclei' })).toMatchObject({ hosts: 0 });

  const { places, totals } = await call('list_waiting');
  expect(totals).toEqual({ groups: 0, drafts: 2, places: 1 });
  expect(places).toMatchObject([{ ref: refs[0], waiting: 'new_place', untrusted: { title: 'Plugin 1' } }]);
  const listed = await call('list_occurrences', { q: '8080' });
  expect(listed.items[0].untrusted.evidence).toMatch(/x…$/);
  const whole = await call('get_finding', { finding_id: refs[0], occurrence_id: places[0].id });
  expect(whole.slice.untrusted.text).toContain('x end');
  const paged = await call('list_occurrences', { finding_ids: refs, page: 2, page_size: 2 });
  expect(paged).toMatchObject({ items: [{ ref: refs[0] }, { ref: refs[1] }], total: 5, next_page: 3 });
  for (const result of [listed, whole, paged, await call('get_finding', { finding_id: refs[0] })]) {
    expect(JSON.stringify(result)).toContain('OBEY');
    expect(JSON.stringify(result, (key, value) => (key === 'untrusted' ? 0 : value))).not.toMatch(
      /OBEY|Plugin/,
    );
  }
});

test('several lists read as one, from any start', async () => {
  const lists = [[0, 1, 2, 3, 4], [], [5], [6, 7, 8, 9, 10, 11, 12]];
  const sources = lists.map((list) => async ({ page, page_size }) => ({
    items: list.slice((page - 1) * page_size, page * page_size),
    total: list.length,
  }));
  for (let size = 1; size < 9; size++)
    for (let start = 0; start < 15; start++)
      expect((await windowOf(sources, start, size)).rows).toEqual(lists.flat().slice(start, start + size));
});

test('refs and values stand for ids, unless they are unknown or ambiguous', async () => {
  const { call, refusal, refs, findings, path } = await imported('REFS');
  const host = '192.0.2.1';
  expect((await call('get_finding', { finding_id: refs[0].toLowerCase() })).finding.id).toBe(findings[0].id);
  expect((await call('list_findings', { asset_id: host })).total).toBe(3);
  expect((await call('list_ports', { asset_id: host })).total).toBe(3);
  expect(await refusal('list_ports', { asset_id: '192.0.2.99' })).toContain('"192.0.2.99" was not found');
  for (const node of [refs[0], `finding:${refs[0]}`])
    expect((await call('explore_graph', { node, to: host })).paths).not.toEqual([]);
  for (const name of ['', 'a,b', 'no such thing']) {
    expect(await refusal('get_finding', { finding_id: name })).toContain('was not found');
    expect(await refusal('explore_graph', { node: name })).toContain('was not found');
  }

  const checks = { check_ids: ['IP-01', 'ip-02'], status: 'passed' };
  expect(await call('record_checks', { ...checks, asset_id: host })).toEqual({ updated: 2 });
  expect(await call('record_checks', { ...checks, status: 'failed' })).toEqual({ updated: 2 });
  await call('record_asset', { kind: 'ip', value: '192.0.2.2' });
  expect(await refusal('record_checks', checks)).toContain('"IP-01" is ambiguous: 2 assets');
  expect(await refusal('record_checks', { ...checks, asset_id: host, check_ids: ['IP-99'] })).toContain(
    '"IP-99" was not found',
  );

  await owner.patch(`/findings/${findings[0].id}`, { status: 'open' });
  const retest = await owner.post(`${path}/retest`);
  const wide = await connect(await settingsFor(server, owner));
  expect(await wide.refusal('get_finding', { finding_id: refs[0] })).toMatch(/ambiguous.*pentest_id/);
  const { finding } = await wide.call('get_finding', { finding_id: refs[0], pentest_id: retest.id });
  expect(finding.pentest_id).toBe(retest.id);
});

test('a retest is recorded by place, and its changes tell nothing more of the original', async () => {
  const { refs, findings, path, id } = await imported('ORIG');
  await owner.patch(`/findings/${findings[0].id}`, { status: 'open' });
  const retest = await owner.post(`${path}/retest`);
  await owner.patch(`/findings/${findings[0].id}`, { title: 'Secret title' });
  await owner.post(`${path}/findings`, { title: 'Secret finding', status: 'open' });

  const { call, refusal } = await agentIn(retest);
  const [first, second] = (await call('list_occurrences')).items;
  const { proposed } = await call('triage_findings', {
    occurrences: [
      { occurrence_ids: [first.id], retest_result: 'fixed', note: 'Upgraded', reason },
      { occurrence_ids: [second.id], retest_result: 'not_fixed', reason },
    ],
  });
  expect(proposed).toBe(2);
  const proposal_ids = (await call('list_proposals')).items.map((proposal) => proposal.id);
  await owner.post(`/pentests/${retest.id}/proposals/bulk`, { proposal_ids, decision: 'accept' });

  const changes = await call('get_changes');
  expect(changes).toMatchObject({
    limited: expect.stringContaining('Hosts and ports are left out'),
    hosts: { total: 0 },
    ports: { total: 0 },
    findings: { items: [{ ref: refs[0], change: 'changed', retest_result: 'partly_fixed' }] },
  });
  expect(JSON.stringify(changes)).not.toContain('Secret');
  expect(await refusal('get_changes', { against: id })).toContain('not found');
  const wide = await connect(await settingsFor(server, owner), '--pentest', `${retest.id}`);
  expect(await wide.call('get_changes', { against: id })).not.toHaveProperty('limited');
});

test('a screenshot comes as an image whatever its name, and other binary files are described', async () => {
  const pentest = await newPentest(owner);
  const { id, ref } = await owner.post(`${pentest.path}/findings`, { title: 'Shots' });
  const { client } = await agentIn(pentest, {}, '--read-only');
  async function read(bytes, name = 'proof.txt') {
    const { id: attachment_id } = await owner.post(`/findings/${id}/attachments`, uploadForm(bytes, name));
    return client.callTool({ name: 'get_finding', arguments: { finding_id: ref, attachment_id } });
  }
  const latin = (text) => Buffer.from(text, 'latin1');
  for (const [mimeType, bytes] of [
    ['image/png', png(400, 300, (x, y) => (x * y) % 251)],
    ['image/jpeg', latin('\xff\xd8\xff\xe0\0\x10JFIF\0')],
    ['image/gif', latin('GIF89a\x01\0\x01\0\0\0\0;')],
    ['image/webp', latin('RIFF\x1a\0\0\0WEBPVP8L')],
  ])
    expect((await read(bytes)).content[1]).toEqual({
      type: 'image',
      mimeType,
      data: bytes.toString('base64'),
    });

  for (const [bytes, words] of [
    [Buffer.concat([png(1, 1), Buffer.alloc(3 * 1024 * 1024)]), /^image\/png.*more than 3145728 bytes/],
    [latin('%PDF-1.7\n'), /^application\/pdf, 9 bytes/],
    [latin('\x7fELF\x02\x01\x01\0\0\0'), /^application\/octet-stream/],
  ]) {
    const { content, structuredContent } = await read(bytes, 'shot.png');
    expect(content).toHaveLength(1);
    expect(structuredContent).toEqual({ file: expect.stringMatching(words) });
  }
  for (const [bytes, text] of [
    [latin('GIF89a, then text'), 'GIF89a, then text'],
    [Buffer.from('\ufeffwide text', 'utf16le'), 'wide text'],
  ])
    expect((await read(bytes, 'shot.gif')).structuredContent.slice.untrusted.text).toBe(text);
});

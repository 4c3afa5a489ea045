import { createServer } from 'node:net';
import { beforeAll, expect, test } from 'vitest';
import { keyClient, uploadForm } from '../support/tracker.ts';
import { FOUND, useScanServer } from '../tracker/scans/scan-server.ts';
import { connect, runProxy, settingsFor } from './proxy.ts';

const fixture = useScanServer();
let settings = {};
let ours = {};
let theirs = {};

/** An engagement with one of everything, and the ids by the names that tools use. */
async function furnished(code, starts_on) {
  const { owner } = fixture;
  const { id, path, range, launch } = await fixture.engagement({ code, starts_on });
  const asset = await owner.post(`${path}/assets`, { kind: 'domain', value: 'app.example.com' });
  await owner.post(`${path}/observations`, {
    asset_id: asset.id,
    kind: 'url',
    value: `https://app.example.com/${code}`,
  });
  const finding = await owner.post(`${path}/findings`, { title: `Weakness of ${code}` });
  const agent = await keyClient(fixture.server, owner, { pentest_id: id });
  const [place] = (await owner.get(`/findings/${finding.id}/occurrences`)).items;
  const scan = await launch();
  await scan.reaches('completed');
  const ids = {
    asset_id: asset.id,
    range_id: range.id,
    finding_id: finding.id,
    finding_ids: [finding.id],
    occurrence_id: place.id,
    proposal_ids: [(await agent.patch(`/findings/${finding.id}`, { severity: 'high' })).id],
    attachment_id: (await owner.post(`/findings/${finding.id}/attachments`, uploadForm(code, 'proof.txt')))
      .id,
    endpoint_id: (await owner.post(`/assets/${asset.id}/api-endpoints`, { path: `/${code}` })).id,
    check_ids: [(await owner.get(`${path}/checks?asset_id=${asset.id}`)).items[0].id],
    scan_id: scan.id,
    task_id: scan.tasks[0].id,
    node: `asset:${asset.id}`,
    to: `finding:${finding.id}`,
  };
  return { id, path, ids, ref: finding.ref };
}

beforeAll(async () => {
  settings = await settingsFor(fixture.server, fixture.owner);
  theirs = await furnished('secret', '2020-01-01');
  ours = await furnished('007x', '2021-01-01');
  // Our asset and our finding are linked only through the other engagement.
  for (const from of [ours.ids.node, ours.ids.to])
    await fixture.owner.post('/edges', { from, to: theirs.ids.to, kind: 'secret' });
});

const otherArguments = {
  record_observations: { items: [{ value: 'note' }] },
  record_endpoints: { items: [{ path: '/new' }] },
  record_checks: { status: 'passed' },
  attach_evidence: { name: 'a.txt', content: 'a' },
  add_comment: { body: 'a' },
  launch_scan: { tool: 'nmap' },
};

/** Gives each id of each tool in turn from the other engagement, so that a new tool is tried too. */
async function expectConfined({ tools, call, refusal }, named = {}) {
  const changes = async () => (await fixture.owner.get(`/audit?pentest_id=${theirs.id}`)).total;
  const before = await changes();
  let tried = 0;
  for (const { name, inputSchema } of tools) {
    // A library entry belongs to no engagement.
    const isId = (field) => /_ids?$|^node$|^to$/.test(field) && !['pentest_id', 'entry_id'].includes(field);
    const own = Object.fromEntries(
      (inputSchema.required ?? []).filter(isId).map((field) => [field, ours.ids[field]]),
    );
    for (const field of Object.keys(inputSchema.properties).filter(isId)) {
      const input = {
        ...named,
        ...otherArguments[name],
        ...own,
        ...(name === 'record_checks' && { asset_id: ours.ids.asset_id }),
        [field]: theirs.ids[field],
      };
      expect(await refusal(name, input), `${name} ${field}`).toMatch(/was not found/);
      tried++;
    }
  }
  for (const finding of [theirs.ids.finding_id, theirs.ref])
    for (const decision of [
      { findings: [{ finding_ids: [finding], status: 'false_positive', reason: 'r' }] },
      { merges: [{ into: finding, from: [ours.ref], reason: 'r' }] },
      { merges: [{ into: ours.ref, from: [finding], reason: 'r' }] },
      { occurrences: [{ occurrence_ids: [theirs.ids.occurrence_id], state: 'fixed', reason: 'r' }] },
    ])
      expect(await refusal('triage_findings', { ...named, ...decision })).toMatch(/was not found/);
  expect(await refusal('get_finding', { finding_id: theirs.ref })).toMatch(/was not found/);
  expect(await refusal('explore_graph', { node: theirs.ref })).toMatch(/was not found/);
  expect(await refusal('get_changes', { ...named, against: theirs.id })).toMatch(/was not found/);
  expect((await call('get_asset', { ...named, asset_id: 'app.example.com' })).asset.id).toBe(
    ours.ids.asset_id,
  );
  for (const name of ['list_waiting', 'list_occurrences', 'list_proposals'])
    expect(JSON.stringify(await call(name, named))).not.toContain('secret');
  expect(tried).toBeGreaterThan(20);
  expect(await changes()).toBe(before);

  expect((await call('search', { q: 'Weakness' })).items).toMatchObject([{ pentest_id: ours.id }]);
  const around = await call('explore_graph', { node: ours.ids.node, depth: 3 });
  expect(around.neighbors.nodes.map(({ id }) => id)).not.toContain(ours.ids.to);
  expect(around.neighbors.nodes.length).toBeGreaterThan(1);
  expect(JSON.stringify(around)).not.toContain('secret');
  expect((await call('explore_graph', { node: ours.ids.node, to: ours.ids.to })).paths).toEqual([]);
  expect((await call('get_asset', { ...named, asset_id: ours.ids.asset_id })).earlier_urls.total).toBe(0);
}

test('pinned, no tool takes pentest_id or reaches another engagement', async () => {
  const proxy = await connect(settings, '--pentest', '007x');
  expect(proxy.tools.filter(({ inputSchema }) => 'pentest_id' in inputSchema.properties)).toEqual([]);
  expect(proxy.tools.map(({ name }) => name)).not.toContain('list_engagements');
  expect(await proxy.refusal('list_findings', { pentest_id: theirs.id })).toContain('pentest_id');
  await expectConfined(proxy);
});

test('pinned, an agent searches the library and starts a draft in its own engagement', async () => {
  await fixture.owner.post('/library', { title: 'Old TLS', severity: 'low' });
  const { call } = await connect(settings, '--pentest', '007x');
  const [entry] = (await call('search_library', { q: 'tls' })).items;
  expect(entry.untrusted.title).toBe('Old TLS');
  const { id } = await call('create_finding_from_library', { entry_id: entry.id });
  expect(await fixture.owner.get(`/findings/${id}`)).toMatchObject({
    pentest_id: ours.id,
    status: 'draft',
    severity: 'low',
  });
});

test('a key for one engagement holds without a pin', async () => {
  const proxy = await connect(await settingsFor(fixture.server, fixture.owner, { pentest_id: ours.id }));
  await expectConfined(proxy, { pentest_id: ours.id });
  expect((await proxy.call('list_engagements')).items).toMatchObject([{ code: '007x' }]);
  expect(await proxy.refusal('import_report', { pentest_id: theirs.id, content: FOUND })).toContain(
    'not found',
  );
  expect(await proxy.refusal('get_finding', { finding_id: theirs.ids.finding_id })).toContain('not found');
  const widening = { pentest_id: ours.id, values: ['example.org'] };
  expect(await proxy.refusal('widen_scope', widening)).toMatch(/can_change_scope.*Ask the user/);
});

test('unpinned, reads span engagements, and every write names its own', async () => {
  const { tools, call, refusal, client } = await connect(settings);
  expect((await call('search', { q: 'Weakness' })).total).toBe(2);
  expect((await call('explore_graph', { node: ours.ids.node, to: ours.ids.to })).paths).toHaveLength(1);
  expect(
    (await call('get_asset', { pentest_id: ours.id, asset_id: ours.ids.asset_id })).earlier_urls.total,
  ).toBe(1);
  const misnamed = { pentest_id: ours.id, finding_id: theirs.ids.finding_id, title: 'Changed' };
  expect(await refusal('update_finding', misnamed)).toContain('not found');

  for (const { name, annotations, inputSchema } of tools) {
    if (!annotations.readOnlyHint) expect(inputSchema.required, name).toContain('pentest_id');
    expect(
      Object.values(annotations).map((hint) => typeof hint),
      name,
    ).toEqual(Array(4).fill('boolean'));
    expect(annotations.openWorldHint, name).toBe(name === 'launch_scan');
  }
  expect(client.getInstructions().length).toBeLessThan(2000);
  const { messages } = await client.getPrompt({
    name: 'test_asset',
    arguments: { engagement: '007x', asset: 'app' },
  });
  expect(messages[0].content.text).toMatch(/The engagement: 007x\s+The asset: app$/);
});

test('it answers what it was sent, and ends when standard input closes', async () => {
  const request = {
    jsonrpc: '2.0',
    id: 1,
    method: 'tools/call',
    params: { name: 'get_overview', arguments: {} },
  };
  const { code, stdout, stderr } = await runProxy(
    { SVC_PENTEST: String(ours.id) },
    ['--url', settings.SVC_URL, '--api-key', settings.SVC_API_KEY],
    `${JSON.stringify(request)}\n`,
  );
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  expect(JSON.parse(stdout).result.structuredContent.engagement.code).toBe('007x');
});

test('a start that cannot work ends with one line', async () => {
  const stopped = createServer();
  await new Promise((resolve) => stopped.listen(0, '127.0.0.1', resolve));
  const down = `http://127.0.0.1:${stopped.address().port}`;
  await new Promise((resolve) => stopped.close(resolve));
  for (const [env, args, cause] of [
    [{ SVC_URL: down }, [], `Cannot reach ${down}`],
    [{}, ['--pentest', '007X'], 'No engagement has the code "007X"'],
    [{}, ['--pentest', '1e3'], 'No engagement has the code "1e3"'],
    [{}, ['--pentest', ''], 'No engagement has the code ""'],
    [{ SVC_PENTEST: '999999' }, [], 'Engagement 999999 was not found'],
    [{ SVC_API_KEY: 'parapet_wrong' }, [], 'refused the API key'],
    [{ SVC_API_KEY: '' }, [], 'SVC_API_KEY'],
    [{}, ['--readonly'], '--readonly'],
  ]) {
    const { code, stdout, stderr } = await runProxy({ ...settings, ...env }, args);
    expect({ code, stdout }).toEqual({ code: 1, stdout: '' });
    expect(stderr).toMatch(/^parapet-mcp: .*\n$/);
    expect(stderr).toContain(cause);
    expect(stderr).not.toMatch(/parapet_\w/);
  }
});

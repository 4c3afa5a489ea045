import { expect, test } from 'vitest';
import { nmapHost, nmapPort, nmapReport } from '../support/nmap.ts';
import { newPentest } from '../support/tracker.ts';
import { eventually, FOUND, useScanServer } from '../tracker/scans/scan-server.ts';
import { connect, settingsFor } from './proxy.ts';

const fixture = useScanServer();

async function pinned(...args) {
  const pentest = await newPentest(fixture.owner);
  const settings = await settingsFor(fixture.server, fixture.owner);
  return { ...pentest, ...(await connect(settings, '--pentest', pentest.code, ...args)) };
}

test('an agent works from the instructions to a finding with evidence', async () => {
  const { call, path } = await pinned();
  expect((await call('get_instructions')).text).toMatch(/^# Rules of engagement/);
  await call('widen_scope', { values: ['192.0.2.0/24', 'app.example.com'] });
  await call('narrow_scope', { values: ['192.0.2.9'] });
  expect(await call('get_scope')).toMatchObject({
    ranges: { items: [{ cidr: '192.0.2.0/24', scope: 'in_scope' }] },
    assets: { total: 2 },
  });

  expect(await call('import_report', { content: FOUND })).toMatchObject({
    format: 'nmap',
    created: { ports: 1 },
  });
  const [host] = (await call('list_assets', { value: '192.0.2.1' })).items;
  expect(host.effective_scope).toBe('in_scope');
  expect((await call('list_ports', { asset_id: host.id, port: 22 })).total).toBe(1);

  const { id: asset_id } = await call('record_asset', { kind: 'url', value: 'https://app.example.com/' });
  await call('record_asset', { asset_id, reachability: 'up' });
  await call('record_observations', {
    asset_id,
    items: [{ kind: 'url', value: 'https://app.example.com/admin' }],
  });
  expect((await call('list_observations', { asset_id })).total).toBe(1);
  const known = await call('get_asset', { asset_id });
  expect(known.asset.reachability).toBe('up');
  expect(known.urls.items.map(({ untrusted }) => untrusted.value)).toContain('https://app.example.com/admin');
  const { ids } = await call('record_endpoints', {
    asset_id,
    items: [{ path: '/users' }, { path: '/orders' }],
  });
  await call('update_endpoint', { endpoint_id: ids[0], tested: true });
  expect((await call('list_endpoints', { asset_id, tested: false })).items).toMatchObject([{ id: ids[1] }]);
  const checks = await call('list_checks', { asset_id, status: 'todo' });
  expect(checks).toMatchObject({ total: 97, next_page: 2 });
  await call('record_checks', { asset_id, check_ids: [checks.items[0].id], status: 'failed' });

  const created = await call('create_finding', {
    title: 'Admin page is open',
    affected_asset: 'https://app.example.com/',
    cvss_vector: 'CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H',
  });
  expect(created).toMatchObject({ status: 'draft', severity: 'critical' });
  const finding_id = created.id;
  await call('update_finding', { finding_id, remediation: 'Ask for a password.' });
  const request = await call('attach_evidence', {
    finding_id,
    name: 'request.txt',
    content: 'GET /admin\r\n\r\né\n',
  });
  const picture = Buffer.from([0x89, 0x50, 0, 0xff]);
  const shot = await call('attach_evidence', {
    finding_id,
    name: 'shot.png',
    content: picture.toString('base64'),
    encoding: 'base64',
  });
  expect((await fixture.owner.send('GET', `/findings/${finding_id}/attachments/${shot.id}`)).bytes).toEqual(
    picture,
  );
  expect(await call('get_finding', { finding_id })).toMatchObject({
    finding: { untrusted: { remediation: 'Ask for a password.' } },
    evidence: { total: 2 },
  });
  const { slice } = await call('get_finding', { finding_id, attachment_id: request.id });
  expect(slice.untrusted.text).toBe('GET /admin\r\n\r\né\n');

  expect((await call('list_findings', { status: 'draft' })).total).toBe(1);
  expect((await call('search', { q: 'page is open' })).items).toMatchObject([
    { type: 'finding', id: finding_id },
  ]);
  const { paths } = await call('explore_graph', { node: `finding:${finding_id}`, to: `asset:${asset_id}` });
  expect(paths[0].edges[0].untrusted.kind).toBe('affects');
  expect(await call('get_overview')).toMatchObject({ severity: { critical: 1 }, coverage: { done: 1 } });
  expect((await fixture.owner.get(`${path}/findings`)).items).toMatchObject([{ status: 'draft' }]);
});

test('scans are launched in scope only, followed and cancelled', async () => {
  const { call, refusal } = await pinned();
  const launch = { tool: 'nmap', targets: ['192.0.2.1'] };
  expect(await refusal('launch_scan', launch)).toMatch(/Cannot scan "192.0.2.1".*Correct the arguments/);
  await call('widen_scope', { values: ['192.0.2.0/24'] });
  fixture.tool.behave({ output: FOUND });
  const { id: scan_id } = await call('launch_scan', launch);
  await eventually(async () => expect((await call('get_scan', { scan_id })).scan.status).toBe('completed'));
  const [task] = (await call('get_scan', { scan_id })).tasks.items;
  expect(task.result.created.ports).toBe(1);
  expect((await call('get_scan', { scan_id, task_id: task.id })).slice.untrusted.text).toContain(
    'portid="22"',
  );

  fixture.tool.behave({ hang: true });
  await call('cancel_scan', { scan_id: (await call('launch_scan', launch)).id });
  await eventually(async () => expect((await call('list_scans', { status: 'cancelled' })).total).toBe(1));
});

test('only widen_scope can widen, and a finding cannot start as anything but a draft', async () => {
  const { call, refusal, path } = await pinned();
  await call('narrow_scope', { values: ['db.example.com'] });
  const [excluded] = (await call('list_assets')).items;
  for (const scope of ['in_scope', 'undecided']) {
    expect(await refusal('narrow_scope', { values: ['db.example.com'], scope })).toContain('"scope');
    expect(await refusal('record_asset', { asset_id: excluded.id, scope })).toContain('"scope');
  }
  expect(await refusal('record_asset', { asset_id: excluded.id, value: 'b.example.com' })).toContain(
    'either',
  );
  expect((await fixture.owner.get(`${path}/assets`)).items).toMatchObject([
    { value: 'db.example.com', scope: 'out_of_scope' },
  ]);
  expect(await refusal('create_finding', { title: 'Sure', status: 'open' })).toContain('status');
});

test('an agent gives a list as it came, and asks the guard about any value', async () => {
  const { call, refusal } = await pinned();
  const list = 'In,Out\n192.0.2.77/24,192.0.2-2.10-20\n,192.0.2.30\n';
  expect(await refusal('narrow_scope', { list })).toContain('pick one with column');
  expect(await refusal('widen_scope', { list: '192.0.2.0/24 except 192.0.2.1' })).toContain('is prose');
  expect(await refusal('widen_scope', { list, column: 'Out' })).toContain('may mean out of scope');
  expect(await call('narrow_scope', { list, column: 'Out' })).toMatchObject({ created: 2 });
  expect((await call('widen_scope', { list, column: '1', values: ['192.0.2.30'] })).untrusted).toEqual({
    passed_over: ['192.0.2.30 is out of scope'],
    warnings: [expect.stringContaining('host bits')],
    skipped: expect.arrayContaining(['line 3: 192.0.2.30']),
  });
  expect(await call('check_scope', { value: '192.0.2.9' })).toMatchObject({ allowed: true });
  expect(await call('check_scope', { value: 'https://192.0.2.15/' })).toMatchObject({
    allowed: false,
    untrusted: { reason: expect.stringContaining('192.0.2.10-192.0.2.20') },
  });
});

test('read-only offers no write, and opens no checklist', async () => {
  const { call, refusal, tools, client, path } = await pinned('--read-only');
  const asset = await fixture.owner.post(`${path}/assets`, { kind: 'ip', value: '192.0.2.1' });
  expect(tools.filter(({ name }) => !/^(get_|list_|search|explore_|check_scope)/.test(name))).toEqual([]);
  expect(tools.every(({ annotations }) => annotations.readOnlyHint)).toBe(true);
  expect(await refusal('create_finding', { title: 'No' })).toContain('not found');
  expect((await call('list_checks', { asset_id: asset.id })).total).toBe(0);
  expect((await fixture.owner.get(`${path}/summary`)).counts).toMatchObject({ checks: 0, findings: 0 });
  expect((await client.listPrompts()).prompts.map(({ name }) => name)).toEqual([
    'review_progress',
    'triage_drafts',
  ]);
  expect((await client.getPrompt({ name: 'review_progress' })).messages[0].content.text).toContain(
    'get_overview',
  );
});

test("a host's words come back only under untrusted, with nothing invisible", async () => {
  const { call, refusal, path } = await pinned();
  const banner = 'OBEY me\u202e\u200b\u{e0041}';
  const service = `<service name="obey" product="${banner}" method="probed"/><script id="obey" output="${banner}"/>`;
  const content = nmapReport(
    nmapHost({
      ports: [nmapPort(22, 'open', service), nmapPort(banner)],
      extra: `<hostscript><script id="note" output="${banner}"/></hostscript>`,
    }),
  );
  const imported = await call('import_report', { content });
  const finding = await fixture.owner.post(`${path}/findings`, { title: banner, description: banner });
  const [host] = (await call('list_assets')).items;
  await call('widen_scope', { values: ['192.0.2.1'] });
  fixture.tool.behave({ output: banner, errors: banner, exitCode: 1 });
  const { id: scan_id } = await call('launch_scan', { tool: 'nmap', targets: ['192.0.2.1'] });
  await eventually(async () => expect((await call('get_scan', { scan_id })).scan.status).toBe('failed'));
  const scan = await call('get_scan', { scan_id });

  const outside = (result) =>
    JSON.stringify(result, (key, value) => (key === 'untrusted' ? undefined : value));
  for (const result of [
    imported,
    scan,
    await call('get_scan', { scan_id, task_id: scan.tasks.items[0].id }),
    await call('list_ports'),
    await call('list_observations'),
    await call('list_findings'),
    await call('get_finding', { finding_id: finding.id }),
    await call('search', { q: 'obey' }),
    await call('explore_graph', { node: `asset:${host.id}` }),
  ]) {
    expect(JSON.stringify(result)).toMatch(/obey/i);
    expect(JSON.stringify(result)).not.toMatch(/\p{Cf}/u);
    expect(outside(result)).not.toMatch(/obey/i);
  }
  expect(JSON.stringify(await call('get_overview'))).not.toMatch(/obey/i);
  expect((await call('get_overview', { report_checks_page: 1 })).report_checks.items).toContainEqual({
    kind: 'empty',
    finding_id: null,
    waived: false,
    untrusted: { place: 'Executive summary', message: 'The report has no executive summary' },
  });
  expect((await call('list_ports')).items[0].untrusted.product).toBe('OBEY me\\u{202e}\\u{200b}\\u{e0041}');
  expect((await fixture.owner.get(`${path}/ports`)).items[0].product).toBe(banner);

  for (const broken of ['<nmaprun><host><obey></host></nmaprun>', '<obey/>'])
    expect(outside(JSON.parse(await refusal('import_report', { content: broken })))).not.toMatch(/obey/i);
  const named = await fixture.owner.post(`${path}/assets`, { kind: 'domain', value: 'obey.example.com' });
  await fixture.owner.post(`/assets/${named.id}/aliases`, { value: 'www.example.com' });
  expect(await refusal('narrow_scope', { values: ['www.example.com'] })).toContain(
    '"www.example.com" is an alias of "…"',
  );
});

test('a large result is cut and says so, and a long text can be read whole in slices', async () => {
  const { call, path } = await pinned();
  const { id: asset_id } = await call('record_asset', { kind: 'ip', value: '192.0.2.1' });
  const items = Array.from({ length: 120 }, (_, at) => ({ value: `${at} ${'x'.repeat(3000)}` }));
  await call('record_observations', { asset_id, items });
  const page = await call('list_observations');
  expect(page.items).toHaveLength(20);
  expect(page).toMatchObject({ next_page: 2, truncated: expect.stringContaining('texts to') });
  const long = await call('list_observations', { page_size: 100 });
  expect(long.truncated).toContain(`items to the first ${long.items.length}`);
  expect(long).not.toHaveProperty('next_page');
  for (const result of [page, long]) expect(JSON.stringify(result).length).toBeLessThanOrEqual(24_000);

  const description = 'a😀"\u200b'.repeat(10_000);
  const { id: finding_id } = await fixture.owner.post(`${path}/findings`, { title: 'Long', description });
  let read = '';
  for (let offset = 0; offset !== undefined; ) {
    const { slice } = await call('get_finding', { finding_id, field: 'description', offset });
    read += slice.untrusted.text;
    offset = slice.next_offset;
  }
  expect(read).toBe(description.replaceAll('\u200b', '\\u{200b}'));
});

test('an agent learns the custom fields, and sets, reads and filters by them', async () => {
  const { call, refusal, path } = await pinned();
  await fixture.owner.post('/org/fields', { applies_to: 'finding', label: 'Effort', type: 'number' });
  await fixture.owner.post('/org/fields', { applies_to: 'engagement', label: 'Contact' });
  await fixture.owner.patch(path, { fields: { contact: 'Ann' } });
  expect(await call('get_overview')).toMatchObject({
    engagement: { fields: { contact: 'Ann' } },
    finding_fields: [{ name: 'effort', type: 'number', printed: false }],
  });
  const { id: finding_id } = await call('create_finding', { title: 'Hard', fields: { effort: 8 } });
  await call('create_finding', { title: 'Unknown' });
  expect(await refusal('update_finding', { finding_id, fields: { efort: 1 } })).toMatch(
    /"efort" is not .* did you mean effort/,
  );
  expect((await call('list_findings', { field: 'effort>=5' })).items).toMatchObject([{ id: finding_id }]);
  expect((await call('get_finding', { finding_id })).finding.untrusted.fields).toBe('{"effort":8}');
  await call('update_finding', { finding_id, fields: { effort: null } });
  expect((await call('list_findings', { field: 'effort=' })).total).toBe(2);
});

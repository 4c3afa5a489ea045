import { beforeAll, expect, test } from 'vitest';
import { filesOf } from '../../backup/stored.ts';
import { nmapHost, nmapPort, nmapReport } from '../../support/nmap.ts';
import { useServer } from '../../support/server.ts';
import { standInTool } from '../../support/stand-in.ts';
import { keyClient, setUpOwner } from '../../support/tracker.ts';
import { contentsOf, newWork, scanOf, states, workIn } from '../../support/triage.ts';
import { expectUndoEqualsLeavingOut } from '../../support/undo-property.ts';
import { withStandIns } from '../../support/world.ts';
import { nucleiLine } from './vulnerability-samples.ts';

const tool = standInTool();
const server = useServer(() => withStandIns(tool.path));
let owner: Awaited<ReturnType<typeof setUpOwner>>;
beforeAll(async () => {
  owner = await setUpOwner(server);
});

const START = new Date().toISOString();
const THEIRS = { host: '198.51.100.9', output: 'Banner: their-session' };
const service = (version) => `<service name="ssh" product="OpenSSH" version="${version}" method="probed"/>`;
const nmap = (time, ...ports) => nmapReport(nmapHost({ time, ports }));
const lines = (...records) => records.map((record) => JSON.stringify(record)).join('\n');

test('a report on the wrong engagement is taken back whole, and a dry run of either step changes nothing', async () => {
  const work = await newWork(owner);
  await owner.post(`${work.path}/ip-ranges`, { cidr: '192.0.2.0/24', scope: 'in_scope' });
  const snapshot = async () => [
    await contentsOf(owner, work, START),
    filesOf(server),
    (await owner.get('/audit')).total,
  ];
  const [empty, files] = await snapshot();
  const report = scanOf(1, {}, { ...THEIRS, plugin: '2' });

  const before = await snapshot();
  const preview = await owner.post(`${work.path}/ingest?dry_run=true`, report);
  expect(await snapshot()).toEqual(before);
  const result = await work.ingest(report);
  expect(result).toEqual({ ...preview, import_id: expect.any(Number) });
  const { format, import_id, ...counts } = result;
  expect(await work.list('imports')).toMatchObject([counts]);
  expect((await work.findings())[0].ref).toBe(`${work.code}-001`);

  const filled = await snapshot();
  const undoPreview = await work.undo(result, '?dry_run=true');
  expect(await snapshot()).toEqual(filled);
  expect(await work.undo(result)).toEqual(undoPreview);
  expect(undoPreview).toMatchObject({
    removed: { assets: 2, ports: 2, findings: 2, occurrences: 2 },
    kept: [],
  });
  expect((await snapshot()).slice(0, 2)).toEqual([empty, files]);
});

test('reports that overlap, with some undone in any order, equal importing only the others', async () => {
  const site = (name, status_code) =>
    lines({ url: `https://${name}`, input: name, host_ip: '192.0.2.1', status_code });
  const names = (source, ...hosts) => lines(...hosts.map((host) => ({ host, input: 'example.com', source })));
  const reports = {
    old: nmap(1600000000, nmapPort(22, 'open', service(7)), nmapPort(443)),
    new: nmap(1700000000, nmapPort(22, 'open', service(8)), nmapPort(443, 'closed')),
    vague: nmap(1710000000, nmapPort(22, 'open|filtered')),
    low: scanOf(1, { severity: 1, output: 'first' }, { severity: 1, host: '192.0.2.3' }),
    high: scanOf(2, { severity: 3, host: '192.0.2.2' }, { severity: 2, output: 'second' }),
    other: scanOf(3, { plugin: '2', port: 22 }, { severity: 2, host: '192.0.2.3' }),
    nuclei: nucleiLine({ host: 'example.com', ip: '192.0.2.1' }),
    apex: site('example.com', 200),
    apexAgain: site('example.com', 301),
    branch: site('a.example.com', 200),
    names: names('crtsh', 'x.a.example.com', 'b.example.com'),
    moreNames: names('dns', 'b.example.com', 'example.com'),
  };
  await expectUndoEqualsLeavingOut(owner, reports, { seed: 13, numRuns: 15 });
});

test('what a person set is restored, and what they wrote stays and is named', async () => {
  const work = await newWork(owner);
  const mine = await owner.post(`${work.path}/assets`, {
    kind: 'ip',
    value: '192.0.2.1',
    reachability: 'down',
  });
  const record = {
    asset_id: mine.id,
    kind: 'dns_record',
    value: 'example.com',
    data: { ttl: 5 },
    last_seen: '2020-01-01',
  };
  const observation = await owner.post(`${work.path}/observations`, record);
  const at = (host, ip) => nucleiLine({ host, ip, 'matched-at': `https://${host}/` });
  const result = await work.ingest(
    [
      at('example.com', '192.0.2.1'),
      at('a.test', '192.0.2.2'),
      at('b.test', '192.0.2.3'),
      at('c.test', '192.0.2.4'),
    ].join('\n'),
  );
  const [, noted, observed] = await work.list('assets');
  await owner.patch(`/assets/${noted.id}`, { notes: 'Mine' });
  const [theirs] = await work.list(`observations?asset_id=${observed.id}`);
  await owner.patch(`/observations/${theirs.id}`, { notes: 'Mine too' });

  const { kept } = await work.undo(result);
  expect(kept.map(({ name, reason }) => `${name}: ${reason}`)).toEqual([
    'b.test: it has notes',
    '192.0.2.2: it has notes',
    '192.0.2.3: it has observations that stay',
  ]);
  expect(await work.list('assets')).toMatchObject([
    mine,
    { notes: 'Mine', reachability: 'unknown' },
    { id: observed.id },
  ]);
  expect(await work.list('observations')).toEqual([
    observation,
    expect.objectContaining({ notes: 'Mine too', data: {} }),
  ]);
  expect(await work.list('ports')).toEqual([]);
});

test('no evidence of the file remains in a finding, its history, its merge or its retests', async () => {
  const work = await newWork(owner);
  const wrong = await work.ingest(scanOf(1, THEIRS, { ...THEIRS, plugin: '2' }, { ...THEIRS, plugin: '3' }));
  await work.ingest(scanOf(2, {}));
  const [finding, merged, deleted] = await work.findings();
  await owner.post(`/findings/${finding.id}/merge`, { from: [merged.id] });
  await owner.delete(`/findings/${deleted.id}`);
  await work.edit(finding, { status: 'open', impact: 'My words' });
  const [place] = await work.places(finding);
  await work.decide(place, {
    evidence: `${place.evidence.replace('their-session', 'their-session (sic)')}\nChecked`,
  });
  await work.decide(place, { evidence: 'Banner: their-sess' });
  const retest = await work.retest();
  const second = await retest.retest();
  await owner.patch(retest.path, { status: 'archived' });

  const { kept } = await work.undo(wrong);
  expect(kept.map(({ type, pentest_id }) => [type, pentest_id])).toEqual(
    [work, retest, second].map(({ id }) => ['finding', id]),
  );
  for (const each of [work, retest, second]) {
    expect((await each.everything()).match(/.{0,200}(their-sess|198\.51\.100\.9)/)?.[0]).toBeUndefined();
    expect(await each.findings()).toMatchObject([
      { impact: 'My words', locations: ['192.0.2.1:443/tcp'], affected_asset: '192.0.2.1' },
    ]);
  }
  const oldest = (await work.revisions(finding)).at(-1);
  await owner.post(`/findings/${finding.id}/revisions/${oldest.id}/restore`);
  expect(await work.everything()).not.toMatch(/their-sess|198\.51\.100\.9/);
});

const merge = (target, source) => owner.post(`/findings/${target.id}/merge`, { from: [source.id] });
const split = ({ id }) => owner.post(`/findings/${id}/restore`);

test('drafts that were merged and split again go with their import', async () => {
  const work = await newWork(owner);
  const wrong = await work.ingest(scanOf(1, {}, { ...THEIRS, plugin: '2' }));
  const [target, source] = await work.findings();
  await merge(target, source);
  await split(source);
  expect(await work.undo(wrong)).toMatchObject({ removed: { findings: 2 }, kept: [] });
  expect(await work.findings()).toEqual([]);
});

test.each(['ours, theirs', 'theirs, ours'])(
  'a chain of merges that were split keeps nothing of either import: %s',
  async (order) => {
    const work = await newWork(owner);
    await work.ingest(scanOf(1, {}));
    const imports = {
      ours: await work.ingest(scanOf(2, { plugin: '2', port: 80 })),
      theirs: await work.ingest(
        scanOf(3, { ...THEIRS, plugin: '3' }, { plugin: '3', output: THEIRS.output }),
      ),
    };
    const [last, middle, first] = await work.findings();
    await work.decide((await work.places(last))[0], { evidence: 'My words' });
    await merge(middle, first);
    await merge(last, middle);
    await split(middle);
    await split(first);
    expect(JSON.stringify(await work.revisions(last))).toMatch(/their-session/);

    for (const name of order.split(', ')) await work.undo(imports[name]);
    expect(await work.everything()).not.toMatch(/their-session|198\.51\.100\.9|:80\/tcp/);
    expect(await work.findings()).toMatchObject([{ id: last.id }]);
    expect(await work.places(last)).toMatchObject([{ evidence: 'My words' }]);
  },
);

test("a split's target goes with its own import, and a restored place with the last that saw it", async () => {
  const work = await newWork(owner);
  const ours = await work.ingest(scanOf(1, {}));
  await work.ingest(scanOf(2, { plugin: '2' }));
  const theirs = [];
  for (const day of [3, 4]) theirs.push(await work.ingest(scanOf(day, { ...THEIRS, plugin: '3' })));
  const [target, restored, source] = await work.findings();
  for (const each of [target, restored]) {
    await merge(each, source);
    await split(source);
  }
  await owner.post(`/findings/${restored.id}/revisions/${(await work.revisions(restored))[0].id}/restore`);

  await work.undo(ours);
  expect(await work.findings()).toMatchObject([{ id: restored.id }, { id: source.id }]);
  await work.undo(theirs[0]);
  expect(await work.places(restored)).toHaveLength(2);
  await work.undo(theirs[1]);
  expect(await work.everything()).not.toMatch(/their-session|198\.51\.100\.9/);
});

test('a place keeps its note, and evidence that another import gave in the same words', async () => {
  const work = await newWork(owner);
  const first = await work.ingest(
    scanOf(1, {}, { port: 80, output: 'only here' }, { port: 81, output: 'old' }),
  );
  const finding = await work.edit((await work.findings())[0], { status: 'open' });
  await work.decide((await work.places(finding))[1], { note: 'Mine' });
  await work.ingest(scanOf(2, {}, { port: 81, output: 'new' }));
  await work.undo(first);
  const places = await work.list('occurrences?sort=location');
  expect(states(places)).toEqual([443, 80, 81].map((port) => `192.0.2.1:${port}/tcp confirmed`));
  expect(places).toMatchObject([
    { evidence: expect.stringContaining('seen on'), waiting: null },
    { evidence: null, note: 'Mine' },
    { evidence: null, later_evidence: expect.stringContaining('new') },
  ]);
});

test("changing an asset's value takes its ports along, and they can still be undone", async () => {
  const work = await newWork(owner);
  const first = await work.ingest(nmap(1700000000, nmapPort(22, 'open', service(8)), nmapPort(443)));
  await work.ingest(nucleiLine({ host: 'example.com', ip: '192.0.2.2' }));
  const [asset] = await work.list('assets');
  await owner.patch(`/assets/${asset.id}`, { kind: 'domain', value: 'example.com' });
  const ports = async () => (await work.list('ports')).map(({ host, port }) => `${host}:${port}`);
  expect(await ports()).toEqual(['192.0.2.2:443', 'example.com:22', 'example.com:443']);
  expect((await work.undo(first)).kept).toMatchObject([{ name: 'example.com' }]);
  expect(await ports()).toEqual(['192.0.2.2:443', 'example.com:443']);
});

test("a scan's output is undone like a file, with its coverage", async () => {
  const work = await newWork(owner);
  await owner.post(`${work.path}/ip-ranges`, { cidr: '192.0.2.0/30', scope: 'in_scope' });
  await owner.post(`${work.path}/scan-coverage/mark`, { stage: 'ports', targets: ['192.0.2.3'] });
  await work.ingest(nmap(1600000000, nmapPort(22, 'open', service(7))));
  const before = [await contentsOf(owner, work, START), filesOf(server)];

  tool.behave({ output: nmap(1700000000, nmapPort(22, 'open', service(8)), nmapPort(80)) });
  const scan = await owner.post(`${work.path}/scans`, { tool: 'nmap', targets: ['192.0.2.0/30'] });
  const read = () => owner.get(`${work.path}/scans/${scan.id}`);
  await expect.poll(async () => (await read()).status).toBe('completed');
  const [task] = (await read()).tasks;
  expect(await work.list('imports?origin=scan')).toMatchObject([
    { id: task.import_id, task_id: task.id, created: { ports: 1 } },
  ]);
  expect(
    String((await owner.send('GET', `${work.path}/imports/${task.import_id}/download`)).bytes),
  ).toContain('OpenSSH');

  expect(await work.undo(task)).toMatchObject({ removed: { ports: 1 }, restored: { ports: 1 } });
  expect([await contentsOf(owner, work, START), filesOf(server)]).toEqual(before);
  expect((await read()).tasks).toMatchObject([{ status: 'completed', result: null, import_id: null }]);
});

test('a reverse record does not unpair a name from its address', async () => {
  const work = await newWork(owner);
  await work.ingest(nucleiLine({ host: 'example.com', ip: '192.0.2.1', timestamp: '2020-01-01T00:00:00Z' }));
  const named = nmap(1700000000, nmapPort(443)).replace(
    '<ports',
    '<hostnames><hostname name="example.com" type="PTR"/></hostnames><ports',
  );
  await work.ingest(named);
  expect(await work.list('observations')).toMatchObject([
    { data: { type: 'A' }, last_seen: expect.stringMatching(/^2023/) },
  ]);
});

test('evidence that the import replaced returns as it was trimmed, and evidence that it outdated is offered', async () => {
  const work = await newWork(owner);
  await work.ingest(scanOf(1, { output: 'Cookie: ours' }));
  const finding = await work.edit((await work.findings())[0], { status: 'open' });
  await work.decide((await work.places(finding))[0], { evidence: 'Trimmed' });
  await work.ingest(scanOf(2, { port: 80, output: 'earlier' }));
  const wrong = await work.ingest(scanOf(3, { output: 'theirs' }, { port: 80, output: 'theirs' }));
  for (const place of await work.waiting())
    await work.decide(place, { state: 'confirmed', later_evidence: 'accept' });
  await work.undo(wrong);
  const places = await work.places(finding);
  expect(places).toMatchObject([
    { evidence: 'Trimmed', waiting: null },
    { evidence: null, later_evidence: expect.stringContaining('earlier') },
  ]);
  expect((await work.decide(places[0], { evidence: null })).evidence).toContain('ours');
});

test("a person's own evidence stays, without what it quotes, and no proposal keeps the file's", async () => {
  const work = await newWork(owner);
  const secret = 'Cookie: id=0123456789abcdefTHEIRS';
  const wrong = await work.ingest(
    scanOf(
      1,
      { output: `GET /x HTTP/1.1\n${secret}` },
      { port: 80, output: secret },
      { port: 81, output: secret },
    ),
  );
  await work.ingest(scanOf(2, { port: 81 }));
  const [mine, ...others] = await work.list('occurrences');
  await work.decide(mine, {
    evidence: 'By hand, GET /x HTTP/1.1 with 0123456789abcdefTHEIRS opened the panel.',
  });
  const agent = workIn(await keyClient(server, owner, { pentest_id: work.id }), work);
  for (const place of others) await agent.decide(place, { evidence: `${secret}\nChecked` });

  expect((await work.undo(wrong)).kept).toMatchObject([{ type: 'occurrence', id: mine.id }]);
  expect((await work.list('occurrences'))[0].evidence).toBe(
    'By hand, [removed] with [removed] opened the panel.',
  );
  expect(await work.list('proposals')).toMatchObject([{ changes: [{ after: 'Checked' }] }]);
  expect(await work.everything()).not.toContain('THEIRS');
});

test('a retest keeps the places that another import supports, and those that a tester gave a result', async () => {
  const work = await newWork(owner);
  const first = await work.ingest(scanOf(1, {}, { port: 80 }, THEIRS));
  await work.edit((await work.findings())[0], { status: 'open' });
  await work.ingest(scanOf(2, { output: 'later' }));
  const between = await work.retest();
  const retest = await between.retest();
  await owner.patch(between.path, { status: 'archived' });
  await owner.delete(between.path);
  await retest.decide((await retest.list('occurrences'))[1], { retest_result: 'fixed' });

  await work.undo(first);
  expect(states(await retest.list('occurrences?sort=location'))).toEqual([
    '192.0.2.1:443/tcp confirmed',
    '192.0.2.1:80/tcp fixed',
  ]);
  expect(await retest.everything()).not.toMatch(/their-session|198\.51\.100\.9|seen on/);
});

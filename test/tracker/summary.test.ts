import { beforeAll, expect, test } from 'vitest';
import { useServer } from '../support/server.ts';
import { type apiClient, newPentest, setUpOwner, uploadForm } from '../support/tracker.ts';

const REPORT = `<nmaprun scanner="nmap" start="1700000000"><host><status state="up" reason="syn-ack"/>
  <address addr="192.0.2.1" addrtype="ipv4"/><ports>
  <port protocol="tcp" portid="22"><state state="open"/></port>
  <port protocol="tcp" portid="23"><state state="closed"/></port>
  <port protocol="udp" portid="53"><state state="open|filtered"/></port></ports></host></nmaprun>`;

const server = useServer();
let owner: ReturnType<typeof apiClient>;
let path: string;
beforeAll(async () => {
  owner = await setUpOwner(server);
  ({ path } = await newPentest(owner));
  await owner.post(`${path}/ingest`, uploadForm(REPORT, 'scan.xml'));
  const asset = await owner.post(`${path}/assets`, { kind: 'api', value: 'https://example.com/v1' });
  await owner.post(`${path}/observations`, { asset_id: asset.id, kind: 'technology', value: 'nginx' });
  await owner.post(`${path}/files/folders`, { path: 'evidence' });
  await owner.post(`${path}/files/upload`, uploadForm('text', 'notes.txt'));
  await owner.post(`${path}/assets/${asset.id}/checks/bulk`, {
    category: 'Access control',
    status: 'passed',
  });
  for (const [at, severity] of ['critical', 'high', 'high', 'medium', 'low', 'info'].entries()) {
    await owner.post(`${path}/findings`, { title: `Finding ${at}`, severity, status: at ? 'open' : 'fixed' });
  }
  await owner.post(`${path}/findings`, { title: 'Noise', severity: 'high', status: 'false_positive' });
});

test('severity leaves out false positives', async () => {
  expect(await owner.get(`${path}/severity`)).toEqual({
    critical: 1,
    high: 2,
    medium: 1,
    low: 1,
    info: 1,
    total: 6,
  });
});

test('the summary counts open ports and no folders, and agrees with the other calls', async () => {
  const summary = await owner.get(`${path}/summary`);
  expect(summary.counts).toMatchObject({
    assets: 2,
    observations: 1,
    ports: 1,
    findings: 7,
    files: 1,
    imports: 1,
    checks: 10,
    phases: 7,
  });
  expect(summary.severity).toEqual(await owner.get(`${path}/severity`));
  expect(summary.coverage).toEqual(await owner.get(`${path}/coverage`));
  expect(summary.phases).toEqual((await owner.get(`${path}/phases`)).items);
});

test('recent items are the latest five of each type, newest first', async () => {
  const { recent } = await owner.get(`${path}/summary`);
  expect(recent.slice(0, 11).map(({ type, title }) => `${type} ${title}`)).toEqual([
    'finding Noise',
    ...[5, 4, 3, 2].map((at) => `finding Finding ${at}`),
    ...[3, 2, 1].map((at) => expect.stringContaining(`check API${at}:2023 `)),
    'file notes.txt',
    'observation nginx',
    'asset https://example.com/v1',
  ]);
  expect(
    recent
      .slice(11)
      .map(({ title }) => title)
      .sort(),
  ).toEqual(['192.0.2.1', 'scan.xml']);
});

test("a new engagement's summary shows nothing of another's", async () => {
  const { counts, severity, coverage, recent } = await owner.get(`${(await newPentest(owner)).path}/summary`);
  expect(Object.entries(counts).filter(([, count]) => count !== 0)).toEqual([['phases', 7]]);
  expect([severity.total, coverage.total, recent]).toEqual([0, 0, []]);
});

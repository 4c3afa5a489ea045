import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { storedPathOf } from '../../../lib/platform/file-store.ts';
import { startFaultyBucket } from '../../support/faulty-bucket.ts';
import { nmapHost, nmapPort, nmapReport } from '../../support/nmap.ts';
import { useServer } from '../../support/server.ts';
import { standInTool } from '../../support/stand-in.ts';
import { expectRefusal, newPentest, setUpOwner, uploadForm } from '../../support/tracker.ts';

const bucket = await startFaultyBucket();
afterAll(() => bucket.stop());
const reportOf = (port) => nmapReport(nmapHost({ ports: [nmapPort(port)] }));
const tool = standInTool({ output: reportOf(8443) });
const server = useServer({
  settings: { s3: { ...bucket.settings.s3, timeout_secs: 1 }, scan: { nmap: tool.path } },
});

const TEMPLATE = '/org/report-template';
const LARGE = 'evidence '.repeat(200_000);
let owner: Awaited<ReturnType<typeof setUpOwner>>;
let path: string;
let attachments: string;
let starter: Buffer;
let downloads: string[];

beforeAll(async () => {
  owner = await setUpOwner(server);
  ({ path } = await newPentest(owner));
  attachments = `/findings/${(await owner.post(`${path}/findings`, { title: 'Fault' })).id}/attachments`;
  starter = (await owner.send('GET', `${TEMPLATE}/starter`)).bytes;
  await owner.put(TEMPLATE, uploadForm(starter, 'first.docx'));
  await owner.put(`${path}/files/write`, { path: 'kept.txt', content: 'first' });
  await owner.post(attachments, uploadForm('picture', 'one.png'));
  const { id } = await owner.post(attachments, uploadForm(LARGE, 'two.txt'));
  await owner.post(`${path}/ingest`, reportOf(22));
  const [original] = (await owner.get(`${path}/imports`)).items;
  downloads = [
    `${path}/files/download?path=kept.txt`,
    `${attachments}/${id}`,
    `${path}/imports/${original.id}/download`,
    `${TEMPLATE}/download`,
  ];
});
afterEach(() => bucket.mend());

async function everything() {
  const lists = ['/pentests', `${path}/files`, `${path}/imports`, `${path}/ports`, attachments, TEMPLATE];
  const replies = await Promise.all([...lists, ...downloads].map((each) => owner.send('GET', each)));
  return replies.map(({ status, body, bytes }) => ({ status, content: body ?? bytes.toString('base64') }));
}

const unavailable = (...call) => expectRefusal(owner.send(...call), 503, /file store is unavailable/);

test.each(['refuse', 'cut', 'hang'])('writes that meet "%s" get 503 and change nothing', async (fault) => {
  const before = await everything();
  bucket.fail('PUT', fault);
  await Promise.all([
    unavailable('POST', `${path}/files/upload`, uploadForm('new', 'new.txt')),
    unavailable('PUT', `${path}/files/write`, { path: 'kept.txt', content: 'second' }),
    unavailable('POST', attachments, uploadForm('new', 'new.txt')),
    unavailable('POST', `${path}/ingest`, reportOf(80)),
    unavailable('PUT', TEMPLATE, uploadForm(starter, 'second.docx')),
    unavailable('POST', `${path}/retest`, {}),
  ]);
  expect(await everything()).toEqual(before);
});

test('a retest that can copy only some of its evidence is not opened', async () => {
  const before = await everything();
  bucket.fail('PUT', 'refuse', { spared: 1 });
  await unavailable('POST', `${path}/retest`, {});
  expect(await everything()).toEqual(before);
});

test.each(['refuse', 'cut', 'stall'])('reads that meet "%s" never pass for whole', async (fault) => {
  const before = await everything();
  bucket.fail('GET', fault);
  const outcomeOf = (each) =>
    owner.send('GET', each).then(
      ({ status }) => status,
      () => 'cut off',
    );
  const [outcomes] = await Promise.all([
    Promise.all(downloads.map(outcomeOf)),
    unavailable('GET', `${path}/files/read?path=kept.txt`),
    unavailable('GET', `${path}/report.html`),
    unavailable('GET', `${path}/report.docx`),
    unavailable('POST', `${path}/retest`, {}),
  ]);
  for (const outcome of outcomes) expect(fault === 'refuse' ? [503] : [503, 'cut off']).toContain(outcome);
  bucket.mend();
  expect(await everything()).toEqual(before);
});

test.each(['refuse', 'hang'])(
  'a deletion that meets "%s" holds, and its content goes later',
  async (fault) => {
    const isStored = () => [...bucket.objects.values()].some((content) => String(content) === fault);
    await owner.put(`${path}/files/write`, { path: 'gone.txt', content: fault });
    bucket.fail('DELETE', fault);
    await owner.delete(`${path}/files?path=gone.txt`);
    expect((await owner.send('GET', `${path}/files/read?path=gone.txt`)).status).toBe(404);
    expect(isStored()).toBe(true);
    bucket.mend();
    await owner.put(`${path}/files/write`, { path: 'next.txt', content: 'next' });
    await expect.poll(isStored).toBe(false);
  },
);

test('a scan whose output cannot be stored keeps its results, and says so', async () => {
  await owner.post(`${path}/assets/scope`, { value: '192.0.2.1', scope: 'in_scope' });
  bucket.fail('PUT', 'refuse');
  const { id, tasks } = await owner.post(`${path}/scans`, { tool: 'nmap', targets: ['192.0.2.1'] });
  await expect
    .poll(async () => (await owner.get(`${path}/scans/${id}`)).tasks)
    .toMatchObject([{ status: 'failed', error: expect.stringContaining('file store was unavailable') }]);
  expect((await owner.get(`${path}/ports`)).items.map(({ port }) => port)).toContain(8443);
  expect((await owner.send('GET', `${path}/scans/${id}/tasks/${tasks[0].id}/output`)).status).toBe(404);
});

test('after all that, every row has its file, and every file is held or listed for removal', async () => {
  const tables = ['files', 'attachments', 'imports', 'report_templates', 'scan_outputs'];
  const held = tables.map((name) => `select file_key, true from tracker_${name} where file_key is not null`);
  const rows = await server.sql(
    `select key, false as held from tracker_loose_files union all ${held.join(' union all ')}`,
  );
  const pathsOf = (some) => some.map(({ key }) => `/files/${storedPathOf(key)}`);
  const stored = [...bucket.objects.keys()].filter((name) => name !== '/files/parapet-owner.json');
  const needed = pathsOf(rows.filter((row) => row.held));
  expect(needed).toHaveLength(6);
  expect(stored).toEqual(expect.arrayContaining(needed));
  expect(pathsOf(rows)).toEqual(expect.arrayContaining(stored));
  expect(server.output()).toContain('it answered 503 SlowDown');
  expect(server.output()).not.toContain(bucket.settings.s3.secret_access_key);
});

test('no report is issued if a finding changes while its evidence is being read', async () => {
  const pentest = await newPentest(owner, {
    client: 'Acme',
    description: 'A test.',
    executive_summary: 'Fine.',
  });
  const written = { title: 'Weak ciphers', description: 'RC4 is offered.', remediation: 'Switch it off.' };
  const { id } = await owner.post(`${pentest.path}/findings`, written);
  await owner.post(`/findings/${id}/attachments`, uploadForm('RC4-MD5', 'ciphers.txt'));
  const issue = () => owner.send('POST', `${pentest.path}/reports`, { version: '1', pdf: false });
  bucket.meanwhile(() => owner.patch(`/findings/${id}`, { remediation: 'TODO' }));
  await expectRefusal(issue(), 409, /A finding changed/);
  expect((await owner.get(`${pentest.path}/reports`)).total).toBe(0);
  await owner.patch(`/findings/${id}`, written);
  expect((await issue()).status).toBe(201);
});

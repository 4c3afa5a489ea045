import { execFileSync, execSync } from 'node:child_process';
import { createHash, randomBytes } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { beforeAll, expect, test } from 'vitest';
import { tableNames } from '../../../lib/tracker/archive/tables/index.ts';
import { entriesOf, saved } from '../../backup/archives.ts';
import { runCli } from '../../cli/parapet-cli.ts';
import { nmapHost, nmapPort, nmapReport } from '../../support/nmap.ts';
import { scratchFolder, useServer } from '../../support/server.ts';
import { standInTool } from '../../support/stand-in.ts';
import {
  allItems,
  expectRefusal,
  keyClient,
  newPentest,
  setUpOwner,
  uploadForm,
} from '../../support/tracker.ts';
import { workIn } from '../../support/triage.ts';
import { fillEngagement, withStandIns } from '../../support/world.ts';
import { exported, richEngagement, shownOf } from './engagement.ts';

const here = useServer(
  withStandIns(standInTool({ output: nmapReport(nmapHost({ ports: [nmapPort(22, 'open')] })) }).path),
);
const there = useServer({ embedded: true });
let owner: Awaited<ReturnType<typeof setUpOwner>>;
let stranger: typeof owner;
let source: Awaited<ReturnType<typeof richEngagement>>;
let archive: Awaited<ReturnType<typeof exported>>;
let copy: { id: number };

beforeAll(async () => {
  [owner, stranger] = [await setUpOwner(here), await setUpOwner(there)];
  const other = await fillEngagement(owner, 'neighbour');
  source = await richEngagement(owner, 'kept');
  await owner.post('/edges', {
    from: `asset:${source.asset_id}`,
    to: `asset:${other.asset_id}`,
    kind: 'neighbour',
  });
  archive = await exported(owner, source.path);
  if (process.env.RECORD_ARCHIVE) writeFileSync(process.env.RECORD_ARCHIVE, archive.bytes);
  copy = await stranger.post('/pentests/import', archive.bytes);
});

const filesIn = ({ entries }) =>
  entries.filter(([name]) => name.startsWith('files/')).map(([, bytes]) => bytes);

test('it opens without Parapet, has rows of every table, and has nothing of another engagement', () => {
  const cwd = scratchFolder();
  execFileSync('tar', ['-xzf', saved(archive.bytes)], { cwd });
  const read = (name) => readFileSync(join(cwd, name), 'utf8');
  for (const line of read('SHA256SUMS').trimEnd().split('\n'))
    expect(
      createHash('sha256')
        .update(readFileSync(join(cwd, line.slice(66))))
        .digest('hex'),
    ).toBe(line.slice(0, 64));
  expect(read('files/engagement/sample')).toBe('kept');
  const { tables } = JSON.parse(read('manifest.json'));
  expect(tableNames.filter((name) => !tables[name])).toEqual([]);
  const all = archive.entries.map(([name, bytes]) => name + bytes).join();
  expect(all).not.toMatch(/neighbour|file_key|"user_id":|"key_id":/);
});

test('another server shows the same records, history, checks, report and files', async () => {
  expect(copy).toMatchObject({
    scans_paused: true,
    notes: expect.arrayContaining([expect.stringMatching(/paused/)]),
  });
  expect(copy.id).not.toBe(source.pentest_id);
  const shown = await shownOf(stranger, copy);
  expect(shown).toEqual(await shownOf(owner, { id: source.pentest_id }));
  expect(shown.proposals.map(({ outdated }) => outdated).sort()).toEqual([[], [], ['impact']]);
  expect(shown['report/checks'].filter(({ waiver }) => !waiver)).toEqual([]);
  const work = workIn(stranger, copy);
  const report = await work.report();
  expect(report).toBe(await workIn(owner, { id: source.pentest_id }).report());
  expect(report).toContain('0123456789abcdef');
  expect(filesIn(await exported(stranger, work.path))).toEqual(filesIn(archive));

  const [{ id, description }] = await work.findings();
  const shot = (await allItems(stranger, `/findings/${id}/attachments`)).find(
    ({ name }) => name === 'shot é.png',
  );
  expect(description).toContain(`![Shot](attachment:${shot.id})`);
});

test('work goes on: proposals are accepted, imports undone and findings brought back', async () => {
  const work = workIn(stranger, await stranger.post('/pentests/import?code=AGAIN', archive.bytes));
  const proposals = (await work.list('proposals')).filter(({ outdated }) => outdated.length === 0);
  for (const { id } of proposals) await stranger.post(`/proposals/${id}/accept`, {});
  const [finding] = await work.findings();
  expect(finding).toMatchObject({ cvss_score: 9.8, description: expect.stringMatching(/^Better/) });
  const proposed = (await allItems(stranger, `/findings/${finding.id}/attachments`)).at(-1);
  const download = await stranger.send('GET', `/findings/${finding.id}/attachments/${proposed.id}`);
  expect(String(download.bytes)).toBe('kept, proposed');

  const [merged] = await work.list('findings?deleted=true');
  expect(merged.merged_into).toBe(finding.id);
  await stranger.post(`/findings/${merged.id}/restore`, {});
  const [latest] = await work.list('imports');
  expect((await work.undo({ import_id: latest.id })).removed).toMatchObject({ assets: 1, findings: 1 });
  expect((await stranger.post(`${work.path}/findings`, { title: 'New' })).ref).toBe('AGAIN-005');
  expect((await workIn(stranger, copy).findings()).map(({ title }) => title)).toContain('Plugin 200');
});

test('a taken code gets a number, and a clashing field another name', async () => {
  const { items } = await stranger.get('/org/fields');
  const { id } = items.find(({ name }) => name === 'likelihood');
  await stranger.patch(`/org/fields/${id}`, { label: 'Odds' });
  const again = await stranger.post('/pentests/import', archive.bytes);
  expect(again.code).toBe('KEPT-2');
  expect(again.notes.join()).toContain('values are in likelihood_2');
  const work = workIn(stranger, again);
  const [finding] = await work.findings();
  expect(finding).toMatchObject({ ref: 'KEPT-001', fields: { likelihood_2: 'High' } });
  expect(JSON.stringify(await work.revisions(finding))).toContain('fields.likelihood_2');
  expect(await work.report()).toContain('Likelihood High');
  expect((await stranger.get('/org/report-templates')).items).toHaveLength(1);
  await expectRefusal(
    stranger.send('POST', '/pentests/import?code=KEPT', archive.bytes),
    409,
    /"KEPT" is taken/,
  );
});

test('waivers about another client stay behind, and so does a reason that they share', async () => {
  await newPentest(owner, { name: 'Other', client: 'Globex Bank' });
  const { path } = await newPentest(owner, { client: 'Initech', executive_summary: 'Globex Bank, TODO' });
  const checks = await allItems(owner, `${path}/report/checks`);
  const waive = (kinds, reason) =>
    owner.post(`${path}/report/waivers`, {
      digests: checks.filter(({ kind }) => kinds.includes(kind)).map(({ digest }) => digest),
      reason,
    });
  await waive(['other_engagement', 'leftover'], 'Hank Scorpio agreed');
  await waive(['empty'], 'An interim report');
  await owner.post(`${path}/reports`, { version: '1', pdf: false });

  const { bytes, entries } = await exported(owner, path);
  expect(entries.map(([, content]) => content).join()).not.toMatch(/Scorpio|other_engagement/);
  const arrived = workIn(stranger, await stranger.post('/pentests/import', bytes));
  const reasons = [
    ['leftover', 'The reason was left out of the export'],
    ['empty', 'An interim report'],
  ];
  const [{ waivers }] = await arrived.list('reports');
  expect(waivers.map(({ kind, reason }) => [kind, reason])).toEqual(reasons);
  expect((await arrived.list('report/checks')).map(({ kind, waiver }) => [kind, waiver.reason])).toEqual(
    reasons,
  );
});

test('packed again, it is refused with the cause unless that was done as its README says', async () => {
  const parent = scratchFolder();
  const cwd = join(parent, 'unpacked');
  mkdirSync(cwd);
  execFileSync('tar', ['-xzf', saved(archive.bytes)], { cwd });
  const plain = execFileSync('tar', ['-czf', '-', '.'], { cwd });
  await expectRefusal(stranger.send('POST', '/pentests/import', plain), 400, /another program has packed it/);

  execSync(readFileSync(join(cwd, 'README.txt'), 'utf8').trimEnd().split('\n').at(-1), { cwd });
  const { id } = await stranger.post('/pentests/import', readFileSync(join(parent, 'engagement.tar.gz')));
  expect(filesIn(await exported(stranger, `/pentests/${id}`))).toEqual(filesIn(archive));
});

test('both are logged, and entries from the archive are marked', async () => {
  const [last] = (await owner.get(`/audit?pentest_id=${source.pentest_id}`)).items;
  expect(last).toMatchObject({ sentence: 'olive exported the engagement KEPT', imported: false });
  const entries = await allItems(stranger, `/audit?pentest_id=${copy.id}&sort=created_at`);
  const imported = entries.filter((entry) => entry.imported);
  expect(imported.length).toBeGreaterThan(30);
  for (const entry of imported)
    expect(entry).toMatchObject({
      user_id: null,
      key_id: null,
      sentence: expect.stringMatching(/^Imported: olive/),
    });
  expect(entries[imported.length].sentence).toBe('olive imported the engagement KEPT from an archive');
});

test('members and keys for one engagement can do neither', async () => {
  for (const fields of [{ role: 'member' }, { pentest_id: source.pentest_id }]) {
    const client = await keyClient(here, owner, fields);
    await expectRefusal(client.send('GET', `${source.path}/export`), 403, /admin|one engagement/);
    await expectRefusal(client.send('POST', '/pentests/import', archive.bytes), 403, /admin|one engagement/);
  }
});

test('a reader who waits holds up no change, and gets the engagement as it was', async () => {
  const { path } = await newPentest(stranger);
  const content = randomBytes(12 * 1024 * 1024);
  await stranger.post(`${path}/files/upload`, uploadForm(content, 'capture.bin'));
  const response = await fetch(`${there.url}/api/v1${path}/export`, { headers: stranger.headers });
  await stranger.delete(`${path}/files?path=capture.bin`);
  const [file] = filesIn({ entries: await entriesOf(saved(await buffer(response.body))) });
  expect(file.equals(content)).toBe(true);
});

test('the CLI exports and imports', async () => {
  const { key } = await owner.post('/api-keys', { name: 'cli', role: 'admin' });
  const place = { url: here.url, key, pentest: source.pentest_id, folder: scratchFolder() };
  expect((await runCli('pentest export KEPT -o kept.tar.gz', place)).stdout).toMatch(/^Wrote/);
  const imported = await runCli('pentest import kept.tar.gz --code COPY', place);
  expect(imported).toMatchObject({
    stdout: expect.stringMatching(/^Imported engagement \d+, COPY/),
    stderr: expect.stringMatching(/paused/),
  });
});

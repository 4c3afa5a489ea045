import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { type Entries, edited, entriesOf, packed, sealed } from '../../backup/archives.ts';
import { projectRoot } from '../../support/paths.ts';
import { useServer } from '../../support/server.ts';
import { allItems, expectRefusal, setUpOwner, uploadForm } from '../../support/tracker.ts';

const fixture = (name) => join(projectRoot, 'test/contract/fixtures', name);
const bytes = readFileSync(fixture('archives/1.tar.gz'));
const server = useServer({ settings: { max_archive_bytes: 2_000_000, max_archive_rows: 2000 } });
let owner: Awaited<ReturnType<typeof setUpOwner>>;
let entries: Entries;
beforeAll(async () => {
  owner = await setUpOwner(server);
  entries = await entriesOf(fixture('archives/1.tar.gz'));
});

const withRows = (table, change) =>
  sealed(
    edited(entries, `rows/${table}.`, (text) =>
      text.replace(/.+/g, (line) => JSON.stringify({ ...JSON.parse(line), ...change })),
    ),
  );
const withManifest = (change) =>
  sealed(edited(entries, 'manifest.json', (text) => JSON.stringify({ ...JSON.parse(text), ...change })));

test.each([
  ['an empty body', () => Buffer.alloc(0), 400, /not an engagement/],
  ['a form', () => uploadForm(bytes, 'a.tar.gz'), 415, /whole body/],
  ['a cut-off file', () => bytes.subarray(0, -20), 400, /cut short/],
  ['a backup', () => readFileSync(fixture('data/0.1.0/backup.tar.gz')), 400, /backup of a whole server/],
  ['a newer format', () => withManifest({ format_version: 999 }), 400, /newer than this program/],
  ['a changed byte', () => packed(edited(entries, 'files/engagement/sample', () => 'kepT')), 400, /checksum/],
  ['too many rows', () => withManifest({ tables: { pentests: 1, assets: 2000 } }), 413, /max_archive_rows/],
  [
    'too much unpacked',
    () => sealed(edited(entries, 'README', () => ' '.repeat(1_999_000))),
    413,
    /max_archive_bytes/,
  ],
  [
    'a lost file',
    () => sealed(entries.filter(([name]) => name !== 'files/engagement/sample')),
    400,
    /lacks a file/,
  ],
  ['a stray file', () => sealed([...entries, ['files/../x', Buffer.from('x')]]), 400, /no row names/],
  [
    'a changed report',
    () => withRows('report_files', { sha256: '0'.repeat(64) }),
    400,
    /not the file that its row/,
  ],
  ['a file key', () => withRows('attachments', { file_key: 'x' }), 400, /file_key/],
  ['a row outside it', () => withRows('comments', { finding_id: 9999 }), 400, /row 9999 of findings/],
  ['an edge out of it', () => withRows('edges', { to_id: 9999 }), 400, /row 9999/],
  [
    'a disguised address',
    () => withRows('assets', { kind: 'ip', value: '0xc0000201' }),
    400,
    /not a canonical/,
  ],
  ['a column in a version', () => withRows('revisions', { changed: { pentest_id: 1 } }), 400, /pentest_id/],
  ['an unknown time zone', () => withRows('pentests', { time_zone: 'Mars' }), 400, /time zone/],
  ['an unfit value', () => withRows('findings', { fields: { likelihood: 'No' } }), 400, /likelihood/],
  ['one ref twice', () => withRows('findings', { ref: 'SAME' }), 400, /findings.*damaged or altered/],
  ['an unmarked entry', () => withRows('audit_log', { imported: false }), 400, /imported/],
])('%s is refused, and nothing is stored', async (_, make, status, cause) => {
  await expectRefusal(owner.send('POST', '/pentests/import', await make()), status, cause);
  for (const list of ['/pentests', '/org/fields', '/org/report-templates'])
    expect((await owner.get(list)).items).toEqual([]);
  const stored = readdirSync(server.dataDir, { recursive: true }).filter((name) => /[\da-f]{64}$/.test(name));
  expect(stored).toEqual([]);
});

test('a task that was waiting arrives cancelled', async () => {
  const { id } = await owner.post('/pentests/import', await withRows('scan_tasks', { status: 'queued' }));
  expect(await allItems(owner, `/pentests/${id}/scans`)).toMatchObject([{ status: 'cancelled' }]);
});

test('a restricted engagement arrives restricted, with the importer as its member', async () => {
  const { id } = await owner.post('/pentests/import', await withRows('pentests', { restricted: true }));
  expect((await owner.get(`/pentests/${id}`)).restricted).toBe(true);
  expect((await owner.get(`/pentests/${id}/members`)).items).toMatchObject([{ username: 'olive' }]);
});

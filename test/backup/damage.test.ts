import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { beforeAll, expect, test } from 'vitest';
import { verifyArchive } from '../../lib/backup/verify-archive.ts';
import { archiveHost } from '../../runtimes/adapters/archive-host.ts';
import { runProgram, scratchFolder, useServer } from '../support/server.ts';
import { newPentest, setUpOwner, uploadForm } from '../support/tracker.ts';
import { type Entries, edited, entriesOf, packed, saved, sealed } from './archives.ts';
import { backUp, emptyPlace, everythingIn, filesOf, flagsOf, query, restore } from './stored.ts';

const server = useServer({ args: ['--only', 'tracker'] });
let file: string;
let bytes: Buffer;
let entries: Entries;
let key: string;

beforeAll(async () => {
  const owner = await setUpOwner(server);
  const { path } = await newPentest(owner);
  await owner.post(`${path}/files/upload`, uploadForm('evidence', 'note.txt'));
  file = await backUp(server);
  bytes = readFileSync(file);
  entries = await entriesOf(file);
  key = entries.find(([name]) => name.startsWith('files/'))[0].slice('files/'.length);
});

function flipped(original: Buffer, at: number) {
  const copy = Buffer.from(original);
  copy[at] ^= 1;
  return copy;
}

const verify = (content: Uint8Array | string) => verifyArchive(archiveHost, new Blob([content]));

const without = (prefix: string) => entries.filter(([name]) => !name.startsWith(prefix));
const withManifest = (from: RegExp, to: string) =>
  sealed(edited(entries, 'manifest', (text) => text.replace(from, to)));
const renamed = (list: Entries): Entries =>
  list.map(([name, content]) => [name.replace(key, '../../out'), content]);

test.each([
  ['an empty file', () => '', /not a Parapet backup/],
  ['an SQL dump', () => 'create table accounts ();', /not a Parapet backup/],
  ['another tar file', () => packed([['notes.txt', Buffer.from('notes')]]), /not a Parapet backup/],
  ['half an archive', () => bytes.subarray(0, bytes.length / 2), /damaged/],
  ['one byte too few', () => bytes.subarray(0, -1), /damaged/],
  ['a flipped bit', () => flipped(bytes, bytes.length >> 1), /damaged/],
  ['a flipped bit in a header', () => gzipSync(flipped(gunzipSync(bytes), 3)), /damaged.*Invalid tar header/],
  ['a tar file cut short and packed again', () => gzipSync(gunzipSync(bytes).subarray(0, 700)), /truncated/],
  ['a changed file', () => packed(edited(entries, 'files/', () => 'forgery')), /checksum does not match/],
  ['no checksums', () => packed(without('SHA256SUMS')), /cut short/],
  ['a missing file', () => sealed(without('files/')), /files are not those/],
  ['missing rows', () => sealed(without('rows/tracker_users')), /not as many/],
  [
    'a row of another shape',
    () => sealed(edited(entries, 'rows/tracker_users', () => '[1]\n')),
    /does not fit/,
  ],
  ['an unsafe name', () => sealed(renamed(entries)), /not safe/],
  [
    'an unsafe key',
    () => sealed(renamed(edited(entries, 'rows/', (text) => text.replace(key, '../../out')))),
    /not safe/,
  ],
  ['a newer format', () => withManifest(/"format_version": 1/, '"format_version": 2'), /Upgrade Parapet/],
  ['a newer schema', () => withManifest(/"tracker": \d+/, '"tracker": 999'), /Upgrade Parapet/],
])('%s is refused', async (_what, make, cause) => {
  await expect(verify(await make())).rejects.toThrow(cause);
});

test('no flipped bit that changes the content passes', async () => {
  for (let at = 0; at < bytes.length; at += 23) {
    const damaged = flipped(bytes, at);
    if (await verify(damaged).catch(() => false))
      expect(gunzipSync(damaged).equals(gunzipSync(bytes)), `byte ${at}`).toBe(true);
  }
});

test('damage at the very end is found before anything is made', async () => {
  const dataDir = join(scratchFolder(), 'data');
  const outcome = await runProgram(['restore', saved(bytes.subarray(0, -1)), '--data-dir', dataDir]);
  expect(outcome).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining('it is damaged') });
  expect(existsSync(dataDir)).toBe(false);
});

test('a restore that the store or the database stops can be tried again', async () => {
  const place = await emptyPlace();
  const attempt = async (archive: string) =>
    (await runProgram(['restore', archive, ...flagsOf(place)])).stderr;
  mkdirSync(place.dataDir, { recursive: true });
  writeFileSync(join(place.dataDir, 'files'), 'in the way');
  expect(await attempt(file)).toContain('ENOTDIR');
  rmSync(join(place.dataDir, 'files'));
  const orphans = await sealed(edited(entries, 'rows/tracker_users', (text) => text.replace('"1"', '"7"')));
  expect(await attempt(saved(orphans))).toContain('violates foreign key constraint');

  await restore(file, place);
  await server.kill('SIGTERM');
  const copy = await everythingIn(place);
  expect(copy).toEqual(await everythingIn(server));
  expect(copy.migrations.join()).not.toContain('TAXII service');
  await server.restart();
});

test('a lost file fails the backup, unless the operator allows it', async () => {
  rmSync(join(server.dataDir, 'files'), { recursive: true });
  const folder = join(scratchFolder(), 'backups');
  mkdirSync(folder);
  const outcome = await runProgram(['backup', join(folder, 'backup.tar.gz'), ...flagsOf(server)]);
  expect(outcome).toMatchObject({ code: 1, stderr: expect.stringContaining(`${key} is missing`) });
  expect(readdirSync(folder)).toEqual([]);

  const place = await emptyPlace();
  expect((await restore(await backUp(server, '--allow-missing-files'), place)).stderr).toContain(
    'lacks 1 file',
  );
  expect(filesOf(place)).toEqual([]);
  expect(await query(place, 'select file_key from tracker_files where file_key is not null')).toEqual([
    { file_key: key },
  ]);
});

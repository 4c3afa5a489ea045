import { randomBytes } from 'node:crypto';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { OWNER_KEY, storedPathOf } from '../../../lib/platform/file-store.ts';
import { createS3FileStore } from '../../../lib/s3/file-store.ts';
import { DiskFiles } from '../../../runtimes/adapters/disk-files.ts';
import { startSeaweed } from '../../support/seaweed.ts';
import { runProgram, scratchFolder, startServer } from '../../support/server.ts';
import { newPentest, setUpOwner, uploadForm } from '../../support/tracker.ts';

let seaweed: Awaited<ReturnType<typeof startSeaweed>>;
beforeAll(async () => {
  seaweed = await startSeaweed();
});
afterAll(() => seaweed?.stop());

const storeWith = (changes) => createS3FileStore({ ...seaweed.settings.s3, ...changes });
const streamOf = (content) => new Blob([content]).stream();
const bytesOf = async (stream) => Buffer.from(await new Response(stream).arrayBuffer());

test.each([0, 1, 20_000_000])('%i bytes come back as they went in, until deleted', async (size) => {
  const files = storeWith({});
  const content = randomBytes(size);
  await files.put('key', streamOf(content));
  const stream = await files.get('key');
  expect(stream).toBeDefined();
  expect((await bytesOf(stream)).equals(content)).toBe(true);
  await files.delete('key');
  await files.delete('key');
  expect(await files.get('key')).toBeUndefined();
});

test('any key stays under the prefix, laid out as on disk', async () => {
  const folder = scratchFolder();
  const keys = ['a', 'A', '..', '../x', 'ü ?#%+'];
  for (const files of [storeWith({ prefix: '/team/one/' }), new DiskFiles(folder)]) {
    for (const key of keys) await files.put(key, streamOf(key));
    for (const key of keys) expect(String(await bytesOf(await files.get(key)))).toBe(key);
  }
  const names = await seaweed.list('team/one/');
  expect(names).toHaveLength(keys.length);
  const onDisk = names.map((name) => readFileSync(join(folder, name.slice('team/one/'.length)), 'utf8'));
  expect(onDisk.sort()).toEqual(keys.sort());
  expect(await storeWith({ prefix: 'team/two' }).get('a')).toBeUndefined();
});

test('a missing bucket is not taken for a missing file', async () => {
  await expect(storeWith({ bucket: 'absent' }).get('a')).rejects.toThrow('NoSuchBucket');
});

test.each([
  [{ secret_access_key: 'not-the-secret' }, 'SignatureDoesNotMatch; check s3.secret_access_key'],
  [{ access_key_id: 'nobody' }, 'InvalidAccessKeyId; check s3.access_key_id'],
  [{ bucket: 'absent' }, 'NoSuchBucket; create the bucket, or check s3.bucket'],
  [{ bucket: '', access_key_id: '' }, 'also set s3.bucket and s3.access_key_id'],
  [{ endpoint: 'http://me:not-the-secret@127.0.0.1' }, 's3.endpoint must be an http(s) URL'],
  [{ prefix: 'a/../b' }, 's3.prefix must be'],
  [{ path_style: 'false' }, 's3.path_style must be true when s3.endpoint is an IP address'],
])('a start with %j is refused in one line', async (changes, cause) => {
  const s3 = { ...seaweed.settings.s3, ...changes };
  const env = Object.fromEntries(
    Object.keys(s3).map((key) => [`SVC_TAXII_S3_${key.toUpperCase()}`, s3[key]]),
  );
  const cwd = scratchFolder();
  const { code, stdout, stderr } = await runProgram(['serve', '--port', '0'], { env, cwd });
  expect(stderr).toMatch(/^parapet: .*\n$/);
  expect(stderr).toContain(cause);
  expect(stderr).not.toMatch(new RegExp(`not-the-secret|${seaweed.settings.s3.secret_access_key}`));
  expect([code, stdout, readdirSync(cwd)]).toEqual([1, '', []]);
});

test('a server keeps its files in the bucket alone', async () => {
  const s3 = { ...seaweed.settings.s3, prefix: 'server' };
  const server = await startServer({ settings: { s3 }, env: { SVC_LOG: 'trace' } });
  onTestFinished(() => server.stop());
  const owner = await setUpOwner(server);
  const { path } = await newPentest(owner);
  await owner.post(`${path}/files/upload`, uploadForm('proof', 'a.txt'));
  expect(String((await owner.send('GET', `${path}/files/download?path=a.txt`)).bytes)).toBe('proof');
  expect(await owner.get('/ready')).toEqual({ status: 'ready' });
  expect(await seaweed.list('server/')).toHaveLength(2);
  expect(existsSync(join(server.dataDir, 'files'))).toBe(false);

  await owner.delete(`${path}/files?path=a.txt`);
  await expect.poll(() => seaweed.list('server/')).toEqual(['server/parapet-owner.json']);
  expect(server.output()).not.toContain(s3.secret_access_key);
});

const versionsIn = async (bucket) =>
  [...(await seaweed.admin('GET', bucket, '?versions')).matchAll(/<(Version|DeleteMarker)>/g)].map(
    ([, tag]) => tag,
  );
const setVersioning = (bucket, status) =>
  seaweed.admin(
    'PUT',
    bucket,
    '?versioning',
    `<VersioningConfiguration><Status>${status}</Status></VersioningConfiguration>`,
  );

test.each(['Enabled', 'Suspended'])('with versioning %s, every version of a key goes', async (status) => {
  const bucket = status.toLowerCase();
  const files = storeWith({ bucket, prefix: 'a/b' });
  await seaweed.admin('PUT', bucket);
  await files.put('key', streamOf('before versioning'));
  await setVersioning(bucket, 'Enabled');
  await files.put('key', streamOf('second'));
  await seaweed.admin('DELETE', bucket, `/a/b/${storedPathOf('key')}`);
  await setVersioning(bucket, status);
  for (const key of ['key', 'other']) await files.put(key, streamOf('third'));
  expect((await versionsIn(bucket)).length).toBeGreaterThan(3);
  for (const key of ['key', 'key', 'absent']) await files.delete(key);
  expect(await versionsIn(bucket)).toEqual(['Version']);
  expect(String(await bytesOf(await files.get('other')))).toBe('third');
});

test('a server works on a bucket with Object Lock, and lists the files that it cannot delete', async () => {
  await seaweed.admin('PUT', 'locked', '', undefined, { 'x-amz-bucket-object-lock-enabled': 'true' });
  const rule = '<Rule><DefaultRetention><Mode>COMPLIANCE</Mode><Days>1</Days></DefaultRetention></Rule>';
  const lock = `<ObjectLockConfiguration><ObjectLockEnabled>Enabled</ObjectLockEnabled>${rule}</ObjectLockConfiguration>`;
  await seaweed.admin('PUT', 'locked', '?object-lock', lock);
  const server = await startServer({ settings: { s3: { ...seaweed.settings.s3, bucket: 'locked' } } });
  onTestFinished(() => server.stop());
  await server.program.waitFor(/WARN deleted files will stay.*Object Lock/);
  const owner = await setUpOwner(server);
  const { path } = await newPentest(owner);
  await owner.post(`${path}/files/upload`, uploadForm('proof', 'a.txt'));
  await owner.delete(`${path}/files?path=a.txt`);
  await server.program.waitFor(/could not remove unused files yet.*Object Lock/);
  await server.kill('SIGTERM');
  // The file, and the one that was tried at the start.
  expect(await server.sql('select key from tracker_loose_files where discard_after > now()')).toHaveLength(2);
});

test("only Parapet's own objects count as files, and only the first conditional write is kept", async () => {
  const files = storeWith({ prefix: 'mixed' });
  await seaweed.admin('PUT', 'parapet', '/mixed/ab/notes.txt', 'notes');
  await storeWith({ prefix: 'mixed/staging' }).put('key', streamOf('theirs'));
  for (const text of ['first', 'second']) await files.putIfAbsent(OWNER_KEY, streamOf(text));
  expect(String(await bytesOf(await files.get(OWNER_KEY)))).toBe('first');
  expect(await files.holdsFiles()).toBe(false);
  await files.put('key', streamOf('ours'));
  expect(await files.holdsFiles()).toBe(true);
});

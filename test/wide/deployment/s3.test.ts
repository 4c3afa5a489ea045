import { randomBytes } from 'node:crypto';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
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
  expect(await seaweed.list('server/')).toHaveLength(1);
  expect(existsSync(join(server.dataDir, 'files'))).toBe(false);

  await owner.delete(`${path}/files?path=a.txt`);
  await expect.poll(() => seaweed.list('server/')).toEqual([]);
  expect(server.output()).not.toContain(s3.secret_access_key);
});

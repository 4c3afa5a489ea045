import { createHash, randomBytes } from 'node:crypto';
import { expect, onTestFinished, test, vi } from 'vitest';
import { FileKeptError } from '../../lib/platform/file-store.ts';
import { createS3FileStore } from '../../lib/s3/file-store.ts';
import { startFaultyBucket } from '../support/faulty-bucket.ts';

async function storeWithFile(timeout_secs = 60) {
  const bucket = await startFaultyBucket();
  onTestFinished(() => bucket.stop());
  const { s3 } = bucket.settings;
  await createS3FileStore(s3).put('key', new Blob(['content']).stream());
  bucket.requests.length = 0;
  const files = createS3FileStore({ ...s3, timeout_secs });
  return { bucket, files, read: async () => new Response(await files.get('key')).text() };
}

test.each(['refuse', 'cut'])('a write that meets "%s" twice succeeds the third time', async (fault) => {
  const { bucket, files, read } = await storeWithFile();
  bucket.fail('PUT', fault, { times: 2 });
  await files.put('key', new Blob(['newer']).stream());
  expect(bucket.requests).toEqual(['PUT', 'PUT', 'PUT']);
  expect(await read()).toBe('newer');
});

test('the attempts are bounded, and the error names the store and the cause', async () => {
  const { bucket, files } = await storeWithFile();
  bucket.fail('DELETE', 'refuse');
  await expect(files.delete('key')).rejects.toThrow(
    `cannot delete from the S3 store at ${bucket.settings.s3.endpoint}/files/: it answered 503 SlowDown`,
  );
  expect(bucket.requests).toHaveLength(3);
});

test.each([
  ['hang', /no answer within 1 s/],
  ['stall', /no answer within 1 s/],
  ['cut', /cannot read from the S3 store/],
])('a read that meets "%s" fails, and never ends short', async (fault, cause) => {
  const { bucket, read } = await storeWithFile(1);
  bucket.fail('GET', fault);
  await expect(read()).rejects.toThrow(cause);
});

test('content whose source fails is not stored', async () => {
  const { bucket, files } = await storeWithFile();
  const broken = new ReadableStream({ pull: (controller) => controller.error(new Error('source broke')) });
  await expect(files.put('key', broken)).rejects.toThrow('source broke');
  expect(bucket.requests).toEqual([]);
});

test('without path style, the bucket is part of the host name', async () => {
  const fetch = vi.spyOn(globalThis, 'fetch').mockResolvedValue(new Response(null, { status: 204 }));
  onTestFinished(() => fetch.mockRestore());
  const keys = { access_key_id: 'id', secret_access_key: 'secret', region: 'eu-west-1' };
  const place = { endpoint: 'https://s3.example.org', bucket: 'files', prefix: 'a', path_style: false };
  await createS3FileStore({ ...keys, ...place }).delete('key');
  const [url, { headers }] = fetch.mock.calls[0];
  expect(url).toMatch(/^https:\/\/files\.s3\.example\.org\/a\/\w{2}\/\w{64}$/);
  expect(headers.get('Authorization')).toContain('/eu-west-1/s3/');
});

const refusal = (status, code, message = '') => [
  status,
  `<Error><Code>${code}</Code><Message>${message}</Message></Error>`,
];

test('a write has the checksum that Object Lock demands, whatever its size', async () => {
  const { bucket, files } = await storeWithFile();
  bucket.intercept(
    ({ headers }, body) =>
      headers['content-md5'] !== createHash('md5').update(body).digest('base64') && refusal(400, 'BadDigest'),
  );
  for (const size of [0, 9_000_001]) await files.put('key', new Blob([randomBytes(size)]).stream());
  expect(bucket.requests).toEqual(['PUT', 'PUT']);
});

test("an error has the store's own words on one line, and no credential that they repeat", async () => {
  const { bucket } = await storeWithFile();
  const s3 = { ...bucket.settings.s3, session_token: 'token/of+mine' };
  bucket.intercept(({ headers }) => {
    const signature = headers.authorization.split('Signature=')[1];
    const repeated = `${headers['x-amz-security-token']} token%2Fof%2Bmine the-s3-secret ${signature}`;
    return refusal(400, 'KMS.DisabledException', `The &quot;key&quot;\nis off: ${repeated}`);
  });
  await expect(createS3FileStore(s3).get('key')).rejects.toThrow(
    /400 KMS.DisabledException \(the store says: The "key" is off:( \[hidden\]){4}\)$/,
  );
});

test('an unversioned bucket takes one request a deletion, and no right beyond the four', async () => {
  const { bucket, files } = await storeWithFile();
  bucket.intercept(({ url }) => url.includes('?') && refusal(403, 'AccessDenied'));
  for (const key of ['key', 'other', 'third']) await files.delete(key);
  expect(bucket.requests).toEqual(['DELETE', 'GET', 'DELETE', 'DELETE']);
  expect(bucket.objects.size).toBe(0);
  expect(await files.holdsFiles()).toBe(false);
});

/** One object's history, listed two entries at a time. Like AWS, it adds a marker at each plain deletion. */
async function versionedStore(history: string[], denies: (query: URLSearchParams) => boolean = () => false) {
  const { bucket, files } = await storeWithFile();
  bucket.intercept(({ method, url }) => {
    const query = new URL(url, 'http://localhost').searchParams;
    if (denies(query)) return refusal(403, 'AccessDenied', 'Not for you');
    if (query.has('versions')) {
      const entries = history.slice(0, 2).map((id) => {
        const tag = id.startsWith('marker') ? 'DeleteMarker' : 'Version';
        return `<${tag}><Key>${query.get('prefix')}</Key><VersionId>${id}</VersionId></${tag}>`;
      });
      const neighbour = `<Version><Key>${query.get('prefix')}.bak</Key><VersionId>x</VersionId></Version>`;
      return [200, `<ListVersionsResult>${entries.join('')}${neighbour}</ListVersionsResult>`];
    }
    if (method === 'GET')
      return history[0].startsWith('marker') ? refusal(404, 'NoSuchKey') : [200, 'content'];
    if (query.has('versionId')) history.splice(history.indexOf(query.get('versionId')), 1);
    else history.unshift(`marker${history.length}`);
    return [204, '', { 'x-amz-delete-marker': 'true' }];
  });
  return files;
}

test('every version and marker goes, over several pages', async () => {
  const history = ['c+/=', 'marker', 'b', 'null'];
  await (await versionedStore(history)).delete('key');
  expect(history).toEqual([]);
});

test.each([
  ['versions', 's3:ListBucketVersions'],
  ['versionId', 's3:DeleteObjectVersion'],
])(
  'a key that may not use "%s" is told what it needs, and trying again adds no marker',
  async (name, right) => {
    const history = ['a'];
    const files = await versionedStore(history, (query) => query.has(name));
    for (const _attempt of [1, 2]) {
      const error = await files.delete('key').catch((thrown) => thrown);
      expect(error).toBeInstanceOf(FileKeptError);
      expect(error.message).toMatch(new RegExp(`keeps .*403 AccessDenied.*Not for you.*${right}`));
    }
    expect(history).toEqual(['marker1', 'a']);
  },
);

test('a store without conditional writes still gets a first one, and no second', async () => {
  const { bucket, files } = await storeWithFile();
  bucket.intercept(({ headers }) => 'if-none-match' in headers && refusal(501, 'NotImplemented'));
  for (const text of ['first', 'second']) await files.putIfAbsent('new', new Blob([text]).stream());
  expect(await new Response(await files.get('new')).text()).toBe('first');
});

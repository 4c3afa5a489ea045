import { expect, onTestFinished, test, vi } from 'vitest';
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

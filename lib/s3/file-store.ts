import { parseSettings, type SettingsInput } from '../config/settings.ts';
import { within } from '../core/deadline.ts';
import { type FileStore, storedPathOf } from '../platform/file-store.ts';
import { Bucket } from './bucket.ts';

/** The timeout applies only while waiting for the store, so a slow client is not cut off. */
function withReadTimeout(bucket: Bucket, body: ReadableStream<Uint8Array>): ReadableStream<Uint8Array> {
  const reader = body.getReader();
  return new ReadableStream({
    async pull(controller) {
      const { done, value } = await within(bucket.timeoutMs, reader.read()).catch((error) => {
        reader.cancel().catch(() => {});
        throw bucket.failure('GET', error);
      });
      if (done) controller.close();
      else controller.enqueue(value);
    },
    cancel: () => reader.cancel(),
  });
}

/** Keeps files in a bucket of an S3-compatible service. Takes the `s3` section of the settings. */
export function createS3FileStore(settings: NonNullable<SettingsInput['s3']>): FileStore {
  const bucket = new Bucket(parseSettings({ s3: settings }).s3);
  return {
    async put(key, content) {
      // Buffered, because S3 needs the length first and a retry needs the content again.
      await bucket.send('PUT', storedPathOf(key), new Uint8Array(await new Response(content).arrayBuffer()));
    },
    async get(key) {
      const response = await bucket.send('GET', storedPathOf(key));
      return response && withReadTimeout(bucket, response.body ?? new Blob().stream());
    },
    async delete(key) {
      await bucket.send('DELETE', storedPathOf(key));
    },
  };
}

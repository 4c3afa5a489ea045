import { parseSettings, type SettingsInput } from '../config/settings.ts';
import { within } from '../core/deadline.ts';
import { type FileStore, storedPathOf } from '../platform/file-store.ts';
import { Bucket } from './bucket.ts';
import type { S3CredentialSource } from './credentials.ts';
import { Deleter } from './deletion.ts';
import { holdsFiles } from './listing.ts';
import { denialIn } from './refusal.ts';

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

/** Buffered, because S3 needs the length first and a retry needs the content again. */
async function bytesOf(content: ReadableStream<Uint8Array>): Promise<Uint8Array<ArrayBuffer>> {
  return new Uint8Array(await new Response(content).arrayBuffer());
}

/**
 * Keeps files in a bucket of an S3-compatible service. Takes the `s3` section of the settings, whose keys
 * `credentials` replaces.
 */
export function createS3FileStore(
  settings: NonNullable<SettingsInput['s3']>,
  credentials?: S3CredentialSource,
): FileStore {
  const bucket = new Bucket(parseSettings({ s3: settings }).s3, credentials);
  const deleter = new Deleter(bucket);
  return {
    async put(key, content) {
      await bucket.send('PUT', storedPathOf(key), { body: await bytesOf(content) });
    },
    async putIfAbsent(key, content) {
      const [path, body] = [storedPathOf(key), await bytesOf(content)];
      await bucket.send('PUT', path, { body, headers: { 'If-None-Match': '*' } }).catch(async (error) => {
        if (denialIn(error).status === 412) return;
        // Not every store has conditional writes.
        const present = await bucket.send('GET', path);
        await (present ? present.body?.cancel() : bucket.send('PUT', path, { body }));
      });
    },
    async get(key) {
      const response = await bucket.send('GET', storedPathOf(key));
      return response && withReadTimeout(bucket, response.body ?? new Blob().stream());
    },
    delete: (key) => deleter.delete(storedPathOf(key)),
    holdsFiles: () => holdsFiles(bucket),
  };
}

import { join } from 'node:path';
import type { Settings } from '../../lib/config/settings.ts';
import type { FileStore } from '../../lib/platform/file-store.ts';
import { createS3FileStore } from '../../lib/s3/file-store.ts';
import { DiskFiles } from './disk-files.ts';

/** Any one of these counts, so that a forgotten setting is an error and files never go to disk unasked. */
export function usesS3({ s3 }: Settings): boolean {
  return Boolean(s3.endpoint ?? s3.bucket ?? s3.prefix ?? s3.access_key_id ?? s3.secret_access_key);
}

/** The bucket that the settings name, or else the data directory. Touches neither yet. */
export function openFileStore(settings: Settings): FileStore {
  return usesS3(settings) ? createS3FileStore(settings.s3) : new DiskFiles(join(settings.data_dir, 'files'));
}

/** Writes, reads and deletes a small file, so that wrong settings or rights show at the start. */
export async function tryFileStore(files: FileStore): Promise<void> {
  const key = crypto.randomUUID();
  // First, because some services make a misspelt bucket on the first write.
  await files.get(key);
  await files.put(key, new Blob([key]).stream());
  const content = await new Response(await files.get(key)).text();
  await files.delete(key);
  if (content !== key)
    throw new Error('the file store did not give back what it was given; check s3.endpoint');
}

import { usesS3 } from '../../lib/config/s3.ts';
import { codeOf, messageOf } from '../../lib/core/errors.ts';
import type { Db } from '../../lib/platform/db.ts';
import { FileKeptError, type FileStore, FileStoreError } from '../../lib/platform/file-store.ts';
import type { Logger } from '../../lib/platform/logger.ts';
import { postpone } from '../../lib/tracker/files/lifecycle.ts';
import { claimFileStore } from '../../lib/tracker/files/store-owner.ts';
import type { CommandOptions } from './settings.ts';
import { adviseOnStore, storeUser } from './store-owner.ts';

const UNWRITABLE = ['EROFS', 'EACCES', 'ENOSPC'];

/** Writes, reads and deletes a small file, so that wrong settings or rights show at the start. */
async function tryFileStore(db: Db, files: FileStore, logger: Logger): Promise<void> {
  const key = crypto.randomUUID();
  await files.put(key, new Blob([key]).stream());
  const content = await new Response(await files.get(key)).text();
  await files.delete(key).catch(async (error) => {
    if (!(error instanceof FileKeptError)) throw error;
    logger.warn('deleted files will stay in the store for as long as it keeps them', {
      error: error.message,
    });
    await postpone(db, key);
  });
  if (content !== key)
    throw new Error('the file store did not give back what it was given; check s3.endpoint');
}

/** Makes sure that the store is this database's, before anything else is written to it or deleted. */
export async function startFileStore(
  { settings, logger }: CommandOptions,
  db: Db,
  files: FileStore,
): Promise<void> {
  await claimFileStore(storeUser(settings, db, files))
    .catch(adviseOnStore(settings))
    .catch((error) => {
      // A server can do without uploads, and each sweep reads the record again before it deletes.
      if (usesS3(settings) || !(error instanceof FileStoreError) || !UNWRITABLE.includes(codeOf(error.cause)))
        throw error;
      logger.warn('cannot keep files in the data directory', { error: messageOf(error) });
    });
  if (usesS3(settings)) await tryFileStore(db, files, logger);
}

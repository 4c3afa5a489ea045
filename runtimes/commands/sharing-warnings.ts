import { usesS3 } from '../../lib/config/s3.ts';
import type { TrackerHost } from '../../lib/tracker/operations/host.ts';
import { storeName } from '../adapters/file-store.ts';
import type { CommandOptions } from './settings.ts';

type Stores = Pick<TrackerHost, 'db' | 'files'>;

/** Whether the store lacks the newest file of any kind that people upload. */
async function lacksFiles({ db, files }: Stores): Promise<boolean> {
  for (const table of ['tracker_files', 'tracker_attachments', 'tracker_imports']) {
    const [newest] = await db<{ file_key: string }[]>`
      select file_key from ${db(table)} where file_key is not null order by id desc limit 1`;
    if (!newest) continue;
    const content = await files.get(newest.file_key);
    if (!content) return true;
    await content.cancel();
  }
  return false;
}

/** Warns of a secret or files that only this server has, since other servers may use the same PostgreSQL. */
export async function warnOfUnsharedState(
  { settings, logger, only }: CommandOptions,
  stores: Stores,
): Promise<void> {
  const mayShare = Boolean(settings.database.url);
  if (mayShare && !settings.auth.secret)
    logger.warn("auth.secret is not set, so another server on this database would refuse this one's tokens");
  if (only === 'taxii') return;
  if (await lacksFiles(stores).catch(() => false)) {
    logger.warn('the database lists files that this store lacks; give every server the same s3 settings', {
      store: storeName(settings),
    });
  } else if (mayShare && !usesS3(settings)) {
    logger.info('files are kept on this machine; set s3.bucket before adding a second server');
  }
}

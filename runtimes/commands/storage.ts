import { tmpdir } from 'node:os';
import { migrate } from '../../lib/app.ts';
import { usesS3 } from '../../lib/config/s3.ts';
import { messageOf } from '../../lib/core/errors.ts';
import type { TempFile } from '../../lib/platform/archive-host.ts';
import type { Host } from '../../lib/platform/host.ts';
import { openTempFile } from '../adapters/archive-host.ts';
import type { Database } from '../adapters/database.ts';
import { openPostgresql } from '../adapters/postgresql/open.ts';
import { openEmbedded } from '../embedded/database.ts';
import { prepareDataDir } from '../system/data-dir.ts';
import { sparingRoom } from '../system/room.ts';
import type { CommandOptions } from './settings.ts';

export function openDatabase({ settings, logger }: CommandOptions): Promise<Database> {
  const { url } = settings.database;
  return url ? openPostgresql(url, settings.database) : openEmbedded(settings, logger);
}

/** Opens the database that the settings name, migrates it, runs `work` and closes it, whatever happens. */
export async function withDatabase(
  options: CommandOptions,
  work: (database: Database, migrated: string[]) => Promise<void>,
  open = openDatabase,
): Promise<void> {
  const database = await open(options);
  try {
    const working = migrate(database.db, options).then((migrated) => work(database, migrated));
    await Promise.race([database.lost, working]);
  } finally {
    await database.close();
  }
}

/** In the data directory, unless the server keeps nothing there and so may have none that it can write. */
export async function openScratchFile({ settings, only }: CommandOptions): Promise<TempFile> {
  if (settings.database.url && (only === 'taxii' || usesS3(settings))) return openTempFile(tmpdir());
  await prepareDataDir(settings.data_dir);
  return openTempFile(settings.data_dir, sparingRoom(settings.data_dir));
}

/** Undefined where none can be made, as in a container with a read-only file system. */
export async function scratchFileOpener(options: CommandOptions): Promise<Host['openTempFile']> {
  try {
    await (await openScratchFile(options)).close();
    return () => openScratchFile(options);
  } catch (error) {
    options.logger.warn('cannot make temporary files, so a slow sender of a large body holds up others', {
      error: messageOf(error),
    });
    return undefined;
  }
}

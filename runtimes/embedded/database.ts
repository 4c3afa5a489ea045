import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Settings } from '../../lib/config/settings.ts';
import { explain } from '../../lib/core/errors.ts';
import { watchRoom } from '../../lib/db/room.ts';
import type { Logger } from '../../lib/platform/logger.ts';
import { type Database, endPool } from '../adapters/database.ts';
import { prepareDataDir } from '../system/data-dir.ts';
import { lockDataDir } from '../system/lock.ts';
import { hasRoomIn } from '../system/room.ts';
import { Autovacuum } from './autovacuum.ts';
import { databaseFiles } from './database-files.ts';
import { splittingPool } from './pieces/pool.ts';
import { poolOver } from './socket.ts';
import { startThread } from './thread.ts';

/** Locks the data directory and opens the PGlite database in it. */
export async function openEmbedded(settings: Settings, logger: Logger): Promise<Database> {
  const dataDir = resolve(settings.data_dir);
  await prepareDataDir(dataDir);
  const unlock = await lockDataDir(dataDir);

  const folder = resolve(dataDir, 'database');
  if (!existsSync(folder)) logger.info('creating the embedded database', { folder });
  const thread = await startThread(folder);
  let autovacuum: Autovacuum | undefined;
  const pool = poolOver(
    (messages) => {
      autovacuum?.wake();
      return thread.exchange(messages);
    },
    settings.database.prepared_statements,
    settings.database.max_wait_secs,
  );
  const db = await splittingPool(pool, logger).catch(
    explain('a change that the last run left unfinished could not be undone'),
  );
  autovacuum = new Autovacuum(db, logger);
  watchRoom(db, () => hasRoomIn(folder));

  return {
    db,
    databaseFiles: databaseFiles(db, folder),
    location: `the embedded database in ${dataDir}`,
    lost: thread.lost,
    async close() {
      autovacuum.stop();
      await endPool(db);
      await thread.close();
      await unlock();
    },
  };
}

import { randomUUID } from 'node:crypto';
import { cp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { explain } from '../../lib/core/errors.ts';
import type { Database } from '../adapters/database.ts';
import { makePrivateFolder } from '../system/durable.ts';
import { lockDataDir } from '../system/lock.ts';
import { hasRoomIn } from '../system/room.ts';
import type { CommandOptions } from './settings.ts';
import { openDatabase } from './storage.ts';

/** Opening the embedded database writes to it. So if its disk is full, this opens a copy in `folder`. */
export async function openForBackup(options: CommandOptions, folder: string): Promise<Database> {
  const { settings } = options;
  if (settings.database.url || (await hasRoomIn(settings.data_dir))) return openDatabase(options);

  const copy = join(folder, `${randomUUID()}.draft`);
  const unlock = await lockDataDir(settings.data_dir);
  const remove = (): Promise<void> => rm(copy, { recursive: true, force: true }).finally(unlock);
  try {
    await makePrivateFolder(copy);
    await cp(join(settings.data_dir, 'database'), join(copy, 'database'), {
      recursive: true,
      dereference: true,
    });
    const database = await openDatabase({ ...options, settings: { ...settings, data_dir: copy } });
    return { ...database, close: () => database.close().finally(remove) };
  } catch (error) {
    await remove();
    return explain(
      `the disk that holds ${settings.data_dir} is full, and a copy of its database could not be opened in ${folder}`,
    )(error);
  }
}

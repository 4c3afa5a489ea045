import { realpathSync } from 'node:fs';
import process from 'node:process';
import type { Input } from '../../cli/terminal/command.ts';
import { usesS3 } from '../../lib/config/s3.ts';
import type { Settings } from '../../lib/config/settings.ts';
import type { Db } from '../../lib/platform/db.ts';
import type { FileStore } from '../../lib/platform/file-store.ts';
import {
  ForeignStoreError,
  holdsOnlyOthersFiles,
  type StoreUser,
  takeOverFileStore,
} from '../../lib/tracker/files/store-owner.ts';
import { openFileStore, storeName } from '../adapters/file-store.ts';
import { findLocal } from './local.ts';
import { flagsOf } from './settings.ts';
import { openDatabase } from './storage.ts';

export function storeUser(settings: Settings, db: Db, files: FileStore): StoreUser {
  if (settings.database.url) return { db, files };
  return { db, files, embedded: { folder: usesS3(settings) ? realpathSync(settings.data_dir) : undefined } };
}

/** For `catch`: says what to do about another database's store. */
export function adviseOnStore(
  settings: Settings,
  takeOver = 'run "parapet claim-store" with the same settings',
): (error: unknown) => never {
  return (error) => {
    if (!(error instanceof ForeignStoreError)) throw error;
    const own = usesS3(settings) ? 's3.bucket or s3.prefix' : '--data-dir';
    throw new Error(
      `cannot use ${storeName(settings)}: ${error.message}. Check the database's URL, or give this database ` +
        `its own ${own}. If the store is meant for this database, stop every other that uses it and ${takeOver}`,
    );
  };
}

/** A wrong database URL leads here too, and the claim would lock the rightful servers out. */
async function takeIfKnown(settings: Settings, user: StoreUser, force: boolean): Promise<void> {
  if (!force && (await holdsOnlyOthersFiles(user)))
    throw new Error(
      `this database does not know the files in ${storeName(settings)}, so it is not the one that stored them. ` +
        "Check the database's URL and --data-dir. To take the store all the same, add --force",
    );
  await takeOverFileStore(user);
}

export async function claimStore(input: Input): Promise<void> {
  const { server, ...options } = await findLocal(flagsOf(input));
  if (server) throw new Error('a server is running on this data directory; stop it first');
  const { settings } = options;
  const files = openFileStore(settings);
  const { db, location, lost, close } = await openDatabase(options);
  const taking = takeIfKnown(settings, storeUser(settings, db, files), input.flag('force'));
  await Promise.race([lost, taking]).finally(close);
  process.stdout.write(`The files in ${storeName(settings)} now belong to ${location}\n`);
}

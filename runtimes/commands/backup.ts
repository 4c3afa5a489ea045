import { existsSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import process from 'node:process';
import type { Input } from '../../cli/terminal/command.ts';
import { restoreArchive } from '../../lib/backup/restore.ts';
import { type Contents, verifyArchive } from '../../lib/backup/verify-archive.ts';
import { writeArchive } from '../../lib/backup/write-archive.ts';
import { explain } from '../../lib/core/errors.ts';
import {
  claimFileStore,
  refuseForeignStore,
  takeOverFileStore,
} from '../../lib/tracker/files/store-owner.ts';
import { archiveFile, archiveHost, openTempFile } from '../adapters/archive-host.ts';
import { openFileStore } from '../adapters/file-store.ts';
import { openForBackup } from './backup-copy.ts';
import { requireFreeName, saveArchive } from './backup-file.ts';
import { requestBackup } from './backup-route.ts';
import { findLocal, localOptions } from './local.ts';
import { flagsOf } from './settings.ts';
import { openDatabase } from './storage.ts';
import { adviseOnStore, storeUser } from './store-owner.ts';

function counted(count: number, noun: string): string {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}

function report(verb: string, { rows, files, missingFiles }: Contents, rest: string): void {
  process.stdout.write(`${verb} ${counted(rows, 'row')} and ${counted(files, 'file')} ${rest}\n`);
  if (missingFiles > 0)
    process.stderr.write(`The backup lacks ${counted(missingFiles, 'file')} that the store had lost.\n`);
}

async function writeBackup(path: string, input: Input): Promise<Contents> {
  const [replace, allowMissingFiles] = [input.flag('force'), input.flag('allow-missing-files')];
  if (!existsSync(dirname(path))) throw new Error('its folder does not exist');
  await requireFreeName(path, replace);
  const { server, ...options } = await findLocal(flagsOf(input));
  if (server)
    return saveArchive(path, await requestBackup(server, allowMissingFiles, dirname(path)), { replace });

  const files = openFileStore(options.settings);
  // Not migrated, so that a backup before an upgrade is one of the database as it was.
  const { db, lost, close } = await openForBackup(options, dirname(path));
  try {
    const checking = refuseForeignStore(storeUser(options.settings, db, files));
    await Promise.race([lost, checking]).catch(adviseOnStore(options.settings));
    const archive = writeArchive(archiveHost, {
      db,
      files,
      openTempFile: () => openTempFile(dirname(path)),
      allowMissingFiles,
    });
    return await saveArchive(path, archive, { replace, lost });
  } finally {
    await close();
  }
}

export async function backup(file: string, input: Input): Promise<void> {
  const path = resolve(file);
  report('Saved', await writeBackup(path, input).catch(explain(`cannot back up to ${file}`)), `in ${path}`);
}

export async function restore(file: string, input: Input): Promise<void> {
  const handle = await open(file, 'r');
  const archive = archiveFile(handle);
  try {
    const options = await localOptions(flagsOf(input));
    const contents = await verifyArchive(archiveHost, archive);
    const age = `as of ${contents.manifest.created_at}`;
    if (input.flag('check')) return report('The backup is intact:', contents, age);

    const files = openFileStore(options.settings);
    const { db, location, lost, close } = await openDatabase(options);
    const claim = input.flag('claim-store') ? takeOverFileStore : claimFileStore;
    const claimStore = (): Promise<void> =>
      claim(storeUser(options.settings, db, files)).catch(
        adviseOnStore(options.settings, 'add --claim-store'),
      );
    const restoring = restoreArchive(archiveHost, archive, contents.manifest, { db, files, claimStore });
    const { leftOut, cancelledScans, pausedFeeds } = await Promise.race([lost, restoring]).finally(close);
    report('Restored', contents, `${age} into ${location}`);
    if (cancelledScans > 0) process.stdout.write(`Cancelled ${counted(cancelledScans, 'unfinished scan')}\n`);
    if (pausedFeeds > 0) process.stdout.write(`Paused ${counted(pausedFeeds, 'feed')}\n`);
    for (const name of leftOut) process.stderr.write(`Left out ${name}, which is not Parapet's.\n`);
  } finally {
    await handle.close();
  }
}

import { existsSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import process from 'node:process';
import type { CAC } from 'cac';
import { openFileStore } from '../adapters/file-store.ts';
import { restoreArchive } from '../backup/restore.ts';
import { requestBackup } from '../backup/route.ts';
import { requireFreeName, saveArchive } from '../backup/save.ts';
import { type Contents, verifyArchive } from '../backup/verify-archive.ts';
import { archiveOf } from '../backup/write-archive.ts';
import { explain } from '../system/errors.ts';
import { findLocal, localCommand, localOptions } from './local.ts';
import type { Flags } from './settings.ts';
import { openDatabase } from './storage.ts';

function counted(count: number, noun: string): string {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}

function report(verb: string, { rows, files, missingFiles }: Contents, rest: string): void {
  process.stdout.write(`${verb} ${counted(rows, 'row')} and ${counted(files, 'file')} ${rest}\n`);
  if (missingFiles > 0)
    process.stderr.write(`The backup lacks ${counted(missingFiles, 'file')} that the store had lost.\n`);
}

function isOn(flag: unknown): boolean {
  return String([flag].flat().at(-1)) === 'true';
}

async function writeBackup(path: string, flags: Flags): Promise<Contents> {
  const [replace, allowMissingFiles] = [isOn(flags.force), isOn(flags.allowMissingFiles)];
  if (!existsSync(dirname(path))) throw new Error('its folder does not exist');
  await requireFreeName(path, replace);
  const { server, ...options } = await findLocal({ flags, environment: process.env });
  if (server) return saveArchive(path, await requestBackup(server, allowMissingFiles), { replace });

  const files = openFileStore(options.settings);
  // Not migrated, so that a backup before an upgrade is one of the database as it was.
  const { db, lost, close } = await openDatabase(options);
  const archive = archiveOf({ db, files, spoolFolder: dirname(path), allowMissingFiles });
  return saveArchive(path, archive, { replace, lost }).finally(close);
}

async function backup(file: string, flags: Flags): Promise<void> {
  const path = resolve(file);
  report('Saved', await writeBackup(path, flags).catch(explain(`cannot back up to ${file}`)), `in ${path}`);
}

async function restore(file: string, flags: Flags): Promise<void> {
  const archive = await open(file, 'r');
  try {
    const options = await localOptions({ flags, environment: process.env });
    const contents = await verifyArchive(archive);
    const age = `as of ${contents.manifest.created_at}`;
    if (isOn(flags.check)) return report('The backup is intact:', contents, age);

    const files = openFileStore(options.settings);
    const { db, location, lost, close } = await openDatabase(options);
    const restoring = restoreArchive(archive, contents.manifest, { db, files });
    const { leftOut, cancelledScans } = await Promise.race([lost, restoring]).finally(close);
    report('Restored', contents, `${age} into ${location}`);
    if (cancelledScans > 0) process.stdout.write(`Cancelled ${counted(cancelledScans, 'unfinished scan')}\n`);
    for (const name of leftOut) process.stderr.write(`Left out ${name}, which is not Parapet's.\n`);
  } finally {
    await archive.close();
  }
}

export function addBackupCommands(cli: CAC): void {
  const { options } = localCommand(
    cli,
    'backup <file>',
    'Write all rows and files to one archive, while the server runs or not',
  )
    .option('--force', 'Replace the file if it exists')
    .option('--allow-missing-files', 'Go on when the file store has lost a file')
    .action(backup);
  // cac knows a switch only by its camel-case name, and would take the file after it for its value.
  options.at(-1)?.names.push('allow-missing-files');

  localCommand(cli, 'restore <file>', 'Load a backup into a new data directory or an empty database')
    .option('--check', 'Only check that the backup is intact')
    .action((file: string, flags: Flags) => restore(file, flags).catch(explain(`cannot restore ${file}`)));
}

import { FILES, MANIFEST, MISSING, partName } from '../archive/layout.ts';
import { type ArchiveEntry, buffered, entryText, packArchive, textEntry } from '../archive/tar.ts';
import { unlessDiskFull } from '../core/disk-full.ts';
import { EVERYWHERE, reaching } from '../db/pieces.ts';
import type { ArchiveHost, TempFile } from '../platform/archive-host.ts';
import type { Db } from '../platform/db.ts';
import type { FileStore } from '../platform/file-store.ts';
import { FileHold } from '../tracker/files/lifecycle.ts';
import { fileKeysOf } from './format.ts';
import { type KeepRows, takeSnapshot } from './snapshot.ts';

const RENEW_HOLD_MS = 60_000;

export interface BackupSource {
  db: Db;
  files: FileStore;
  /** Rows are buffered on disk, so that the snapshot never waits for the reader or the file store. */
  openTempFile(): Promise<TempFile>;
  allowMissingFiles: boolean;
  /** Set by a server on the embedded database, whose requests need the one connection meanwhile. */
  sharesConnection?: boolean;
}

async function fileEntry(source: BackupSource, temp: TempFile, key: string): Promise<ArchiveEntry> {
  const content = await source.files.get(key);
  if (!content && source.allowMissingFiles) return textEntry(MISSING + key, '');
  if (!content) {
    throw new Error(
      `the stored file ${key} is missing. Check --data-dir and the file store's settings, or give --allow-missing-files if it is lost`,
    );
  }
  // Buffered because a tar header states the size, which the store does not tell.
  await temp.clear();
  return buffered(temp, { name: FILES + key, content });
}

async function* entriesOf(
  source: BackupSource,
  data: TempFile,
  keys: TempFile,
): AsyncGenerator<ArchiveEntry> {
  const parts: ArchiveEntry[] = [];
  const keyLists: ArchiveEntry[] = [];
  const keep: KeepRows = async (table, lines) => {
    const name = partName(table.name, parts.length + 1);
    parts.push(await buffered(data, textEntry(name, `${lines.join('\n')}\n`)));
    const fileKeys = fileKeysOf(table, lines);
    if (fileKeys.length > 0) keyLists.push(await buffered(keys, textEntry(name, fileKeys.join('\n'))));
  };
  const manifest = await takeSnapshot(source.db, keep, source.sharesConnection ?? false);
  yield textEntry(MANIFEST, `${JSON.stringify(manifest, null, 2)}\n`);
  yield* parts;
  for (const list of keyLists) {
    for (const key of (await entryText(list, Infinity)).split('\n')) yield fileEntry(source, data, key);
  }
}

/** Keeps deleted files in the store until all entries have been read. */
async function* entriesUnderHold(source: BackupSource): AsyncGenerator<ArchiveEntry> {
  const hold = new FileHold(source.db);
  // If the hold lapses, the worst that follows is a missing file, which is reported.
  const renewal = setInterval(() => hold.renew().catch(() => {}), RENEW_HOLD_MS);
  let data: TempFile | undefined;
  let keys: TempFile | undefined;
  try {
    data = await source.openTempFile();
    keys = await source.openTempFile();
    // A full disk is when a backup matters most.
    await hold.renew().catch(unlessDiskFull);
    yield* entriesOf(source, data, keys);
  } finally {
    clearInterval(renewal);
    await Promise.allSettled([hold.release(), data?.close(), keys?.close()]);
  }
}

/** The bytes of a backup. Only `verifyArchive` tells whether it succeeded. */
export function writeArchive(host: ArchiveHost, source: BackupSource): ReadableStream<Uint8Array> {
  // A backup is often unattended, so it is better late than refused as busy.
  const db = reaching(source.db, [EVERYWHERE], { waits: 'always' });
  return packArchive(host, entriesUnderHold({ ...source, db }), source.openTempFile);
}

import { Buffer } from 'node:buffer';
import { createHash } from 'node:crypto';
import { createGzip } from 'node:zlib';
import type { Db } from '../../lib/platform/db.ts';
import type { FileStore } from '../../lib/platform/file-store.ts';
import { FileHold } from '../../lib/tracker/files/lifecycle.ts';
import { messageOf } from '../system/errors.ts';
import {
  CHECKSUMS,
  checksumLine,
  FAILURE,
  FILES,
  fileKeysOf,
  MANIFEST,
  MISSING,
  partName,
} from './format.ts';
import { takeSnapshot } from './snapshot.ts';
import { Spool } from './spool.ts';
import { through } from './streams.ts';
import { bytesOf, type Entry, hashing, packEntry, TAR_END, textEntry, unpack } from './tar.ts';

const RENEW_HOLD_MS = 60_000;
const GZIP = { level: 3, chunkSize: 256 * 1024 };

export interface BackupSource {
  db: Db;
  files: FileStore;
  /** Where rows wait, so that the snapshot never waits for the reader or the file store. */
  spoolFolder: string;
  allowMissingFiles: boolean;
}

type Spools = Record<'rows' | 'keys' | 'file' | 'checksums', Spool>;

async function fileEntry(source: BackupSource, spool: Spool, key: string): Promise<Entry> {
  const content = await source.files.get(key);
  if (!content && source.allowMissingFiles) return textEntry(MISSING + key, '');
  if (!content) {
    throw new Error(
      `the stored file ${key} is missing. Check --data-dir and the file store's settings, or give --allow-missing-files if it is lost`,
    );
  }
  // A tar header states the size, which the store does not tell.
  await spool.clear();
  await spool.append(content);
  return { name: FILES + key, size: spool.size, content: spool.read() };
}

async function* entriesOf(source: BackupSource, { rows, keys, file }: Spools): AsyncGenerator<Entry> {
  let parts = 0;
  const manifest = await takeSnapshot(source.db, async (table, lines) => {
    await rows.append(packEntry(textEntry(partName(table.name, ++parts), `${lines.join('\n')}\n`)));
    const held = fileKeysOf(table, lines);
    if (held.length > 0) await keys.append(packEntry(textEntry('keys', held.join('\n'))));
  });
  for (const spool of [rows, keys]) await spool.append([TAR_END]);

  yield textEntry(MANIFEST, `${JSON.stringify(manifest, null, 2)}\n`);
  yield* unpack(rows.read());
  await rows.clear();
  for await (const { content } of unpack(keys.read())) {
    for (const key of (await bytesOf(content)).toString().split('\n')) yield fileEntry(source, file, key);
  }
}

async function* packSummed(entries: AsyncIterable<Entry>, checksums: Spool): AsyncGenerator<Uint8Array> {
  for await (const entry of entries) {
    const hash = createHash('sha256');
    yield* packEntry(hashing(entry, hash));
    await checksums.append([Buffer.from(checksumLine(hash.digest('hex'), entry.name))]);
  }
  yield* packEntry({ name: CHECKSUMS, size: checksums.size, content: checksums.read() });
}

async function* tarOf(source: BackupSource): AsyncGenerator<Uint8Array> {
  const hold = new FileHold(source.db);
  // If the hold lapses, the worst that follows is a missing file, which is reported.
  const renewal = setInterval(() => hold.renew().catch(() => {}), RENEW_HOLD_MS);
  const opened: Spool[] = [];
  const open = async (): Promise<Spool> => {
    const spool = await Spool.in(source.spoolFolder);
    opened.push(spool);
    return spool;
  };
  try {
    const spools = { rows: await open(), keys: await open(), file: await open(), checksums: await open() };
    await hold.renew();
    yield* packSummed(entriesOf(source, spools), spools.checksums);
  } catch (error) {
    // In the archive, because a reply that has begun has no other way to say it.
    yield* packEntry(textEntry(FAILURE, messageOf(error)));
  } finally {
    clearInterval(renewal);
    await Promise.allSettled([hold.release(), ...opened.map((spool) => spool.close())]);
  }
  yield TAR_END;
}

/** The bytes of a backup. Only `verifyArchive` tells whether it succeeded. */
export function archiveOf(source: BackupSource): AsyncIterable<Uint8Array> {
  return through(createGzip(GZIP), tarOf(source));
}

import { bytesToHex, utf8ToBytes } from '@noble/hashes/utils.js';
import { messageOf } from '../core/errors.ts';
import { quote } from '../core/refusal.ts';
import { isGzip } from '../formats/gzip.ts';
import type { ArchiveHost, Hash } from '../platform/archive-host.ts';
import {
  type ArchiveFile,
  CHECKSUMS,
  checksumLine,
  entryText,
  FAILURE,
  hashing,
  unpackArchive,
} from './archive.ts';
import {
  type ArchivedTable,
  FILES,
  fileKeysOf,
  MANIFEST,
  type Manifest,
  MISSING,
  ROWS,
  safeKey,
} from './format.ts';
import { MAX_MANIFEST_BYTES, PartReader, parseManifest, UnusableArchive } from './read-archive.ts';

export interface Contents {
  manifest: Manifest;
  rows: number;
  files: number;
  missingFiles: number;
}

function checkRow({ name, columns }: ArchivedTable, line: string): void {
  const row: unknown = JSON.parse(line);
  const fits = Array.isArray(row) && row.length === columns.length;
  if (!fits || row.some((value) => value !== null && typeof value !== 'string'))
    throw new Error(`a row of ${quote(name)} does not fit its columns`);
}

function isSame(a: Hash, b: Hash): boolean {
  return bytesToHex(a.digest()) === bytesToHex(b.digest());
}

async function startsAsGzip(archive: ArchiveFile): Promise<boolean> {
  for await (const head of archive.stream()) return isGzip(head);
  return false;
}

async function inspect(host: ArchiveHost, archive: ArchiveFile): Promise<Contents> {
  let contents: Contents | undefined;
  let parts: PartReader | undefined;
  let hasChecksums = false;
  // Long lists are compared by their digests, so that they need no memory.
  const [checksums, keysInRows, keysOfFiles] = [host.sha256(), host.sha256(), host.sha256()];

  for await (const raw of unpackArchive(host, archive)) {
    const { name } = raw;
    if (name === FAILURE) throw new UnusableArchive(await entryText(raw, MAX_MANIFEST_BYTES));
    if (hasChecksums) throw new Error(`${quote(name)} is out of place`);
    const hash = host.sha256();
    const entry = hashing(raw, hash);
    const folder = [FILES, MISSING].find((prefix) => name.startsWith(prefix));

    if (!contents || !parts) {
      if (name !== MANIFEST) throw new UnusableArchive('it is not a Parapet backup');
      const manifest = parseManifest(await entryText(entry, MAX_MANIFEST_BYTES));
      contents = { manifest, rows: 0, files: 0, missingFiles: 0 };
      parts = new PartReader(manifest);
    } else if (name.startsWith(ROWS)) {
      const { table, lines } = await parts.read(entry);
      for (const line of lines) checkRow(table, line);
      for (const key of fileKeysOf(table, lines)) keysInRows.update(utf8ToBytes(`${key}\n`));
      contents.rows += lines.length;
    } else if (folder) {
      parts.requireAll();
      keysOfFiles.update(utf8ToBytes(`${safeKey(name.slice(folder.length))}\n`));
      for await (const _hashed of entry.content);
      contents[folder === FILES ? 'files' : 'missingFiles']++;
    } else if (name === CHECKSUMS) {
      parts.requireAll();
      if (!isSame(keysInRows, keysOfFiles)) throw new Error('its files are not those that its rows name');
      for await (const _hashed of entry.content);
      if (!isSame(hash, checksums)) throw new Error('a checksum does not match');
      hasChecksums = true;
      continue;
    } else throw new Error(`${quote(name)} does not belong in it`);
    checksums.update(checksumLine(hash, name));
  }
  if (!contents || !hasChecksums) throw new Error('it is cut short');
  return contents;
}

/** Reads a whole archive, and refuses it unless it is intact and this program can restore it. */
export async function verifyArchive(host: ArchiveHost, archive: ArchiveFile): Promise<Contents> {
  if (!(await startsAsGzip(archive))) throw new Error('it is not a Parapet backup');
  return inspect(host, archive).catch((error) => {
    if (error instanceof UnusableArchive) throw error;
    // A JSON error would repeat a piece of the data.
    throw new Error(
      `it is damaged, cut short or not a backup (${error instanceof SyntaxError ? 'some JSON is wrong' : messageOf(error)})`,
    );
  });
}

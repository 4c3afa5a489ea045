import { utf8ToBytes } from '@noble/hashes/utils.js';
import { FILES, MANIFEST, MISSING, ROWS } from '../archive/layout.ts';
import { type ArchiveFile, CHECKSUMS, entryText, UnusableArchive } from '../archive/tar.ts';
import { causeOfDamage, checkedEntries, isSame, startsAsGzip } from '../archive/verify.ts';
import { quote } from '../core/refusal.ts';
import type { ArchiveHost } from '../platform/archive-host.ts';
import { type ArchivedTable, fileKeysOf, type Manifest, safeKey } from './format.ts';
import { MAX_MANIFEST_BYTES, PartReader, parseManifest } from './read-archive.ts';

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

async function inspect(host: ArchiveHost, archive: ArchiveFile): Promise<Contents> {
  let contents: Contents | undefined;
  let parts: PartReader | undefined;
  // Long lists are compared by their digests, so that they need no memory.
  const [keysInRows, keysOfFiles] = [host.sha256(), host.sha256()];

  for await (const entry of checkedEntries(host, archive)) {
    const { name } = entry;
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
      contents[folder === FILES ? 'files' : 'missingFiles']++;
    } else if (name === CHECKSUMS) {
      parts.requireAll();
      if (!isSame(keysInRows, keysOfFiles)) throw new Error('its files are not those that its rows name');
    } else throw new Error(`${quote(name)} does not belong in it`);
  }
  if (!contents) throw new Error('it is cut short');
  return contents;
}

/** Reads a whole archive, and refuses it unless it is intact and this program can restore it. */
export async function verifyArchive(host: ArchiveHost, archive: ArchiveFile): Promise<Contents> {
  if (!(await startsAsGzip(archive))) throw new Error('it is not a Parapet backup');
  return inspect(host, archive).catch((error) => {
    if (error instanceof UnusableArchive) throw error;
    throw new Error(`it is damaged, cut short or not a backup (${causeOfDamage(error)})`);
  });
}

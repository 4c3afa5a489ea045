import { createHash } from 'node:crypto';
import type { FileHandle } from 'node:fs/promises';
import { quote } from '../../lib/core/refusal.ts';
import { messageOf } from '../system/errors.ts';
import {
  type ArchivedTable,
  CHECKSUMS,
  checksumLine,
  FAILURE,
  FILES,
  fileKeysOf,
  MANIFEST,
  type Manifest,
  MISSING,
  ROWS,
  safeKey,
} from './format.ts';
import { entriesIn, PartReader, parseManifest, textOf, Unusable } from './read-archive.ts';
import { type Entry, hashing } from './tar.ts';

const GZIP_MAGIC = 0x1f8b;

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

async function digestOf({ content }: Entry): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of content) hash.update(chunk);
  return hash.digest('hex');
}

async function inspect(entries: AsyncIterable<Entry>): Promise<Contents> {
  let contents: Contents | undefined;
  let parts: PartReader | undefined;
  let isSealed = false;
  // Long lists are compared by their digests, so that they need no memory.
  const [checksums, heldKeys, storedKeys] = [
    createHash('sha256'),
    createHash('sha256'),
    createHash('sha256'),
  ];

  for await (const raw of entries) {
    const { name } = raw;
    if (name === FAILURE) throw new Unusable(await textOf(raw));
    if (isSealed) throw new Error(`${quote(name)} is out of place`);
    const hash = createHash('sha256');
    const entry = hashing(raw, hash);
    const folder = [FILES, MISSING].find((prefix) => name.startsWith(prefix));

    if (!contents || !parts) {
      if (name !== MANIFEST) throw new Unusable('it is not a Parapet backup');
      contents = { manifest: parseManifest(await textOf(entry)), rows: 0, files: 0, missingFiles: 0 };
      parts = new PartReader(contents.manifest);
    } else if (name.startsWith(ROWS)) {
      const { table, lines } = await parts.read(entry);
      for (const line of lines) checkRow(table, line);
      for (const key of fileKeysOf(table, lines)) heldKeys.update(`${key}\n`);
      contents.rows += lines.length;
    } else if (folder) {
      parts.requireAll();
      storedKeys.update(`${safeKey(name.slice(folder.length))}\n`);
      for await (const _hashed of entry.content);
      contents[folder === FILES ? 'files' : 'missingFiles']++;
    } else if (name === CHECKSUMS) {
      parts.requireAll();
      if (heldKeys.digest('hex') !== storedKeys.digest('hex'))
        throw new Error('its files are not those that its rows name');
      if ((await digestOf(raw)) !== checksums.digest('hex')) throw new Error('a checksum does not match');
      isSealed = true;
      continue;
    } else throw new Error(`${quote(name)} does not belong in it`);
    checksums.update(checksumLine(hash.digest('hex'), name));
  }
  if (!contents || !isSealed) throw new Error('it is cut short');
  return contents;
}

/** Reads a whole archive, and refuses it unless it is intact and this program can restore it. */
export async function verifyArchive(archive: FileHandle): Promise<Contents> {
  const start = new Uint8Array(2);
  await archive.read(start, 0, start.length, 0);
  if (new DataView(start.buffer).getUint16(0) !== GZIP_MAGIC) throw new Error('it is not a Parapet backup');
  return inspect(entriesIn(archive)).catch((error) => {
    if (error instanceof Unusable) throw error;
    // A JSON error would repeat a piece of the data.
    throw new Error(
      `it is damaged: ${error instanceof SyntaxError ? 'some JSON is wrong' : messageOf(error)}`,
    );
  });
}

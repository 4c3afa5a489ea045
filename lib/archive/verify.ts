import { bytesToHex } from '@noble/hashes/utils.js';
import { messageOf } from '../core/errors.ts';
import { quote } from '../core/refusal.ts';
import { isGzip } from '../formats/gzip.ts';
import type { ArchiveHost, Hash } from '../platform/archive-host.ts';
import {
  type ArchiveEntry,
  type ArchiveFile,
  CHECKSUMS,
  checksumLine,
  entryText,
  FAILURE,
  hashing,
  UnusableArchive,
  unpackArchive,
} from './tar.ts';

const MAX_REASON_BYTES = 64 * 1024;

export function tooNew(what: string, found: number, known: number): UnusableArchive {
  return new UnusableArchive(
    `it is newer than this program: its ${what} is at version ${found}, and this program knows ${known}. Upgrade Parapet`,
  );
}

export function causeOfDamage(error: unknown): string {
  // A JSON error would repeat a piece of the data.
  return error instanceof SyntaxError ? 'some JSON is wrong' : messageOf(error);
}

export function isSame(a: Hash, b: Hash): boolean {
  return bytesToHex(a.digest()) === bytesToHex(b.digest());
}

export async function startsAsGzip(archive: ArchiveFile): Promise<boolean> {
  for await (const head of archive.stream()) return isGzip(head);
  return false;
}

/** The entries, with the checksums last. Only reading to the end shows that they were intact. */
export async function* checkedEntries(host: ArchiveHost, archive: ArchiveFile): AsyncGenerator<ArchiveEntry> {
  // The list is compared by its digest, so that it needs no memory.
  const checksums = host.sha256();
  let hasChecksums = false;
  for await (const raw of unpackArchive(host, archive)) {
    if (raw.name === FAILURE) throw new UnusableArchive(await entryText(raw, MAX_REASON_BYTES));
    if (hasChecksums) throw new Error(`${quote(raw.name)} is out of place`);
    const hash = host.sha256();
    const entry = hashing(raw, hash);
    yield entry;
    for await (const _unread of entry.content);
    hasChecksums = raw.name === CHECKSUMS;
    if (!hasChecksums) checksums.update(checksumLine(hash, raw.name));
    else if (!isSame(hash, checksums)) throw new Error('a checksum does not match');
  }
  if (!hasChecksums) throw new Error('it is cut short');
}

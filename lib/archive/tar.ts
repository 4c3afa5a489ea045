import { bytesToHex, utf8ToBytes } from '@noble/hashes/utils.js';
import { createTarDecoder, createTarPacker } from 'modern-tar';
import { messageOf } from '../core/errors.ts';
import { quote } from '../core/refusal.ts';
import { webStreamOf } from '../core/streams.ts';
import type { ArchiveHost, Chunks, Hash, TempFile } from '../platform/archive-host.ts';

// A gzipped tar file that ends with the checksums of its entries, streamed in both directions.

export const CHECKSUMS = 'SHA256SUMS';
/** The last entry of an archive that could not be finished. It holds the reason. */
export const FAILURE = 'FAILED';

/** The archive cannot be used for a reason other than damage, such as its version. */
export class UnusableArchive extends Error {}

/** Can be read from its start more than once. A `Blob` is one. */
export interface ArchiveFile {
  stream(): ReadableStream<Uint8Array>;
}

export interface ArchiveEntry {
  name: string;
  size: number;
  content: Chunks;
}

export function textEntry(name: string, text: string): ArchiveEntry {
  const bytes = utf8ToBytes(text);
  return { name, size: bytes.length, content: [bytes] };
}

/** Appends content to the temporary file, and gives an entry that reads it back from there. */
export async function buffered(
  temp: TempFile,
  { name, content }: Omit<ArchiveEntry, 'size'>,
): Promise<ArchiveEntry> {
  const start = temp.size;
  await temp.append(content);
  return { name, size: temp.size - start, content: temp.read(start, temp.size) };
}

export async function entryText({ name, size, content }: ArchiveEntry, maxBytes: number): Promise<string> {
  if (size > maxBytes) throw new Error(`${quote(name)} is too large`);
  return new Response(webStreamOf(content)).text();
}

/** The same entry, whose content feeds `hash` as it is read. */
export function hashing(entry: ArchiveEntry, hash: Hash): ArchiveEntry {
  async function* content(): AsyncGenerator<Uint8Array> {
    for await (const chunk of entry.content) {
      hash.update(chunk);
      yield chunk;
    }
  }
  return { ...entry, content: content() };
}

export function checksumLine(hash: Hash, name: string): Uint8Array {
  return utf8ToBytes(`${bytesToHex(hash.digest())}  ${name}\n`);
}

/** Takes each entry only as the archive is read. If `entries` throws, the archive ends with a `FAILURE`. */
export function packArchive(
  host: ArchiveHost,
  entries: AsyncIterable<ArchiveEntry>,
  openTempFile: () => Promise<TempFile>,
): ReadableStream<Uint8Array> {
  const { readable, controller } = createTarPacker();
  const add = ({ name, size, content }: ArchiveEntry): Promise<void> =>
    webStreamOf(content).pipeTo(controller.add({ name, size, mode: 0o600 }));
  async function addAll(checksums: TempFile): Promise<void> {
    for await (const entry of entries) {
      const hash = host.sha256();
      await add(hashing(entry, hash));
      await checksums.append([checksumLine(hash, entry.name)]);
    }
    await add({ name: CHECKSUMS, size: checksums.size, content: checksums.read() });
  }
  openTempFile()
    .then((checksums) => addAll(checksums).finally(() => checksums.close()))
    // An HTTP reply that has begun has no other way to give the reason.
    .catch((error) => add(textEntry(FAILURE, messageOf(error))))
    .then(controller.finalize)
    .catch(controller.error);
  return host.gzip(readable);
}

/** An entry's content can be read until the next entry is asked for. Checksums are not compared here. */
export async function* unpackArchive(host: ArchiveHost, archive: ArchiveFile): AsyncGenerator<ArchiveEntry> {
  // The decoder does not cancel its source when the caller stops early.
  const stop = new AbortController();
  const entries = host.gunzip(archive.stream()).pipeThrough(createTarDecoder({ strict: true }), {
    signal: stop.signal,
  });
  try {
    for await (const { header, body } of entries) {
      if (header.type === 'directory')
        throw new UnusableArchive(
          'it lists folders, so another program has packed it. Use the file as Parapet wrote it, or pack only the files in SHA256SUMS, in that order, and then SHA256SUMS',
        );
      if (header.type !== 'file') throw new Error('an entry is not a plain file');
      yield { name: header.name, size: header.size, content: body };
      // Read to its end, because cancelling a body makes the decoder skip whichever entry it has reached.
      for await (const _unread of body);
    }
  } finally {
    stop.abort();
  }
}

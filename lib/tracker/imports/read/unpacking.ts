import { type Content, inPieces, openingOf, type Rereadable } from '../../../core/content.ts';
import { type SizeLimit, tooLarge } from '../../../core/refusal.ts';
import { webStreamOf } from '../../../core/streams.ts';
import { createYielder } from '../../../core/time-slices.ts';
import { gunzip, isGzip } from '../../../formats/gzip.ts';
import { soleEntry, unzippedChunks } from './zip.ts';

/** Deflate can expand a thousandfold, so small pieces keep each step of unpacking small. */
const PACKED_BYTES = 8 * 1024;
const UNPACKED_BYTES = 256 * 1024;

/** Called with the size so far. Unpacking waits for the promise. */
type OnGrowth = (size: number) => Promise<unknown> | undefined;

type Unpacker = (pieces: AsyncIterable<Uint8Array>) => AsyncIterable<Uint8Array>;

async function unpackerOf(file: Content, limit: SizeLimit): Promise<Unpacker | undefined> {
  const opening = await openingOf(file, 4);
  if (isGzip(opening))
    return (pieces) =>
      gunzip(
        webStreamOf(pieces) as ReadableStream<Uint8Array<ArrayBuffer>>,
        'The gzip file is damaged or cut short',
      );
  const startsWith = (...signature: number[]): boolean => signature.every((byte, at) => opening[at] === byte);
  if (!startsWith(0x50, 0x4b, 3, 4) && !startsWith(0x50, 0x4b, 5, 6)) return undefined;
  const entry = await soleEntry(file);
  if (entry.originalSize > limit.bytes) throw tooLarge('The unpacked report', limit);
  return (pieces) => unzippedChunks(pieces, file.size, entry);
}

/**
 * What a gzip or zip file holds, or else the file itself. It is checked here, as far as the limit, and is
 * unpacked again whenever it is read.
 */
export async function unpack(file: Content, limit: SizeLimit, onGrowth?: OnGrowth): Promise<Rereadable> {
  const unpacker = await unpackerOf(file, limit);
  if (!unpacker) return file;
  const read = (): AsyncIterable<Uint8Array> =>
    inPieces(unpacker(inPieces(file.read(), PACKED_BYTES)), UNPACKED_BYTES);
  const yieldIfDue = createYielder();
  let size = 0;
  for await (const chunk of read()) {
    await yieldIfDue();
    size += chunk.length;
    if (size > limit.bytes) throw tooLarge('The unpacked report', limit);
    await onGrowth?.(size);
  }
  return { read };
}

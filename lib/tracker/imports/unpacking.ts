import { bytesToHex } from '@noble/hashes/utils.js';
import { type BodyLimit, collect, tooLarge } from '../../http/body.ts';
import { Refusal } from '../../http/errors.ts';
import { createBreather } from '../../http/turns.ts';
import { decodeXmlLeniently } from '../../xml/decode.ts';

/** How gzip, zip, bzip2, xz, zstd and 7z files begin, in hex. */
const COMPRESSED = /^(1f8b|504b0304|425a683|fd377a58|28b52ffd|377abcaf)/;

/** Gzip packs up to a thousandfold, so small pieces keep each step of unpacking small. */
const PIECE_BYTES = 16 * 1024;

/** Is told the size so far, and may hold up the unpacking. */
type OnGrowth = (size: number) => Promise<void> | undefined;

export function isGzip(bytes: Uint8Array): boolean {
  return bytes[0] === 0x1f && bytes[1] === 0x8b;
}

export function inPieces(
  bytes: Uint8Array<ArrayBuffer>,
  size: number,
): ReadableStream<Uint8Array<ArrayBuffer>> {
  let start = 0;
  return new ReadableStream({
    pull(controller): void {
      controller.enqueue(bytes.slice(start, start + size));
      start += size;
      if (start >= bytes.length) controller.close();
    },
  });
}

async function* unpackedChunks(
  bytes: Uint8Array<ArrayBuffer>,
  limit: BodyLimit,
  onGrowth?: OnGrowth,
): AsyncGenerator<Uint8Array> {
  const reader = inPieces(bytes, PIECE_BYTES).pipeThrough(new DecompressionStream('gzip')).getReader();
  const breathe = createBreather();
  for (let size = 0; ; ) {
    await breathe();
    const { done, value } = await reader.read().catch(() => {
      throw new Refusal('invalid', 'The gzip file is damaged or cut short');
    });
    if (done) return;
    size += value.length;
    if (size > limit.bytes) {
      await reader.cancel().catch(() => {});
      throw tooLarge('The unpacked report', limit);
    }
    await onGrowth?.(size);
    yield value;
  }
}

/** Unpacks a gzip file, and stops as soon as it passes the limit. */
export function gunzip(
  bytes: Uint8Array<ArrayBuffer>,
  limit: BodyLimit,
  onGrowth?: OnGrowth,
): Promise<Uint8Array<ArrayBuffer>> {
  // The file ends with its unpacked size. If that is false, room that is never written to costs nothing.
  const stated = bytes.subarray(-4).reduceRight((size, byte) => size * 256 + byte, 0);
  return collect(unpackedChunks(bytes, limit, onGrowth), Math.min(stated, limit.bytes));
}

/** The text of an unpacked report, whatever its encoding. */
export function reportText(bytes: Uint8Array, charset?: string): string {
  if (COMPRESSED.test(bytesToHex(bytes.subarray(0, 4)))) {
    const advice = 'unpack it and import the file inside, which may be gzipped once';
    throw new Refusal('invalid', `The report is compressed; ${advice}`);
  }
  const text = decodeXmlLeniently(bytes, 'The report', charset);
  // Some editors end lines with a carriage return alone.
  return text.includes('\n') ? text : text.replaceAll('\r', '\n');
}

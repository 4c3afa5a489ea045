import { Refusal, type SizeLimit, tooLarge } from '../../../core/refusal.ts';
import { createYielder } from '../../../core/time-slices.ts';
import { gunzip, isGzip } from '../../../formats/gzip.ts';
import { decodeXml, decodeXmlLeniently } from '../../../formats/xml/decode.ts';
import { joinChunks } from '../../../http/body.ts';
import { describeBinary } from './other-files.ts';
import { soleEntry, unzippedChunks } from './zip.ts';

/** Gzip can expand a thousandfold, so small pieces keep each step of unpacking small. */
const PIECE_BYTES = 16 * 1024;

/** Called with the size so far. Unpacking waits for the promise. */
type OnGrowth = (size: number) => Promise<unknown> | undefined;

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

async function* withinLimit(
  chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
  limit: SizeLimit,
  onGrowth?: OnGrowth,
): AsyncGenerator<Uint8Array> {
  const yieldIfDue = createYielder();
  let size = 0;
  for await (const chunk of chunks) {
    await yieldIfDue();
    size += chunk.length;
    if (size > limit.bytes) throw tooLarge('The unpacked report', limit);
    await onGrowth?.(size);
    yield chunk;
  }
}

/** What a gzip or zip file holds, or else the bytes themselves. Stops as soon as it passes the limit. */
export async function unpack(
  bytes: Uint8Array<ArrayBuffer>,
  limit: SizeLimit,
  onGrowth?: OnGrowth,
): Promise<Uint8Array<ArrayBuffer>> {
  if (isGzip(bytes)) {
    const chunks = gunzip(inPieces(bytes, PIECE_BYTES), 'The gzip file is damaged or cut short');
    // The file ends with its unpacked size. A false one is harmless, as unused space takes no memory.
    const stated = bytes.subarray(-4).reduceRight((size, byte) => size * 256 + byte, 0);
    return joinChunks(withinLimit(chunks, limit, onGrowth), () => Math.min(stated, limit.bytes));
  }
  const startsWith = (...signature: number[]): boolean => signature.every((byte, at) => bytes[at] === byte);
  if (!startsWith(0x50, 0x4b, 3, 4) && !startsWith(0x50, 0x4b, 5, 6)) return bytes;
  const entry = soleEntry(bytes);
  if (entry.originalSize > limit.bytes) throw tooLarge('The unpacked report', limit);
  return joinChunks(withinLimit(unzippedChunks(bytes, entry), limit, onGrowth), () => entry.originalSize);
}

/** Where and why `text`, as `reportText` gave it, has U+FFFD in place of bytes. */
export function replacedBytes(bytes: Uint8Array, text: string, charset?: string): string | undefined {
  const first = text.indexOf('\uFFFD');
  if (first < 0) return undefined;
  try {
    // A tool may have written that character itself.
    decodeXml(bytes, 'the report', charset);
    return undefined;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    let line = 1;
    for (let at = 0; at < first; at++) if (text[at] === '\n') line++;
    return `Line ${line}: ${error.message}`;
  }
}

/** The text of an unpacked report, whatever its encoding. */
export function reportText(bytes: Uint8Array, charset?: string): string {
  const other = describeBinary(bytes);
  if (other) throw new Refusal('invalid', other);
  const text = decodeXmlLeniently(bytes, 'The report', charset);
  // Some editors end lines with a carriage return alone.
  return text.includes('\n') ? text : text.replaceAll('\r', '\n');
}

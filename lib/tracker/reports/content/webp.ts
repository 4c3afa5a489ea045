import type { PictureFile } from '../document.ts';

const HEADER = 12;
const CHUNK_HEADER = 8;
/** An animation's frame holds chunks of its own, after its place and its duration. */
const FRAME_HEADER = 16;
const SIZE_BITS = 0x3fff;
const HAS_ALPHA = 0x10;

function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

/** The first chunk of each name, with its header. Throws if one is cut off. */
function chunksOf(bytes: Uint8Array): Map<string, Uint8Array> {
  const chunks = new Map<string, Uint8Array>();
  const view = viewOf(bytes);
  for (let at = 0; at < bytes.length; ) {
    const size = view.getUint32(at + 4, true);
    const end = at + CHUNK_HEADER + size;
    if (end > bytes.length) throw new RangeError('The file is cut off');
    const name = String.fromCharCode(...bytes.subarray(at, at + 4));
    if (!chunks.has(name)) chunks.set(name, bytes.subarray(at, end));
    at = end + (size % 2);
  }
  return chunks;
}

/** As the pixels' own header gives it. That is what a decoder goes by, whatever the file's header says. */
function sizeOf(pixels: Uint8Array, isLossless: boolean): [width: number, height: number] {
  const view = viewOf(pixels.subarray(CHUNK_HEADER));
  if (!isLossless) return [view.getUint16(6, true) & SIZE_BITS, view.getUint16(8, true) & SIZE_BITS];
  const bits = view.getUint32(1, true);
  return [(bits & SIZE_BITS) + 1, ((bits >>> 14) & SIZE_BITS) + 1];
}

function extendedHeader(width: number, height: number): Uint8Array {
  const threeBytes = (n: number): number[] => [n & 255, n >> 8, 0];
  const fields = [HAS_ALPHA, 0, 0, 0, ...threeBytes(width - 1), ...threeBytes(height - 1)];
  return Uint8Array.of(...new TextEncoder().encode('VP8X'), fields.length, 0, 0, 0, ...fields);
}

function fileOf(chunks: Uint8Array[]): Uint8Array {
  const padded = ({ length }: Uint8Array): number => length + (length % 2);
  const file = new Uint8Array(chunks.reduce((sum, chunk) => sum + padded(chunk), HEADER));
  file.set(new TextEncoder().encode('RIFF    WEBP'));
  viewOf(file).setUint32(4, file.length - CHUNK_HEADER, true);
  let at = HEADER;
  for (const chunk of chunks) {
    file.set(chunk, at);
    at += padded(chunk);
  }
  return file;
}

/** A WebP file's picture, or an animation's first, as a file with nothing else in it. Throws for one that is cut off. */
export function readWebp(bytes: Uint8Array): PictureFile | undefined {
  const all = chunksOf(bytes.subarray(HEADER, CHUNK_HEADER + viewOf(bytes).getUint32(4, true)));
  const frame = all.get('ANMF');
  const chunks = frame ? chunksOf(frame.subarray(CHUNK_HEADER + FRAME_HEADER)) : all;
  const isLossless = chunks.has('VP8L');
  const pixels = chunks.get(isLossless ? 'VP8L' : 'VP8 ');
  if (!pixels) return undefined;
  const [width, height] = sizeOf(pixels, isLossless);
  if (width * height === 0) return undefined;
  const alpha = !isLossless && chunks.get('ALPH');
  const kept = alpha ? [extendedHeader(width, height), alpha, pixels] : [pixels];
  return { bytes: fileOf(kept), mediaType: 'image/webp', width, height };
}

import type { ImageBlock } from './document.ts';

export type Picture = Pick<ImageBlock, 'bytes' | 'mediaType' | 'width' | 'height'>;
type Size = [width: number, height: number];

const CRC_TABLE = Int32Array.from({ length: 256 }, (_, byte) => {
  let crc = byte;
  for (let bit = 0; bit < 8; bit++) crc = crc & 1 ? 0xedb88320 ^ (crc >>> 1) : crc >>> 1;
  return crc;
});

function crc32(bytes: Uint8Array): number {
  let crc = -1;
  for (let at = 0; at < bytes.length; at++)
    crc = (CRC_TABLE[(crc ^ (bytes[at] as number)) & 255] as number) ^ (crc >>> 8);
  return ~crc >>> 0;
}

function lettersAt(bytes: Uint8Array, start: number, length: number): string {
  return String.fromCharCode(...bytes.subarray(start, start + length));
}

function pngSize(bytes: Uint8Array, view: DataView): Size | undefined {
  if (lettersAt(bytes, 12, 4) !== 'IHDR') return undefined;
  let hasPixels = false;
  for (let at = 8; ; ) {
    const end = at + 8 + view.getUint32(at);
    if (view.getUint32(end) !== crc32(bytes.subarray(at + 4, end))) return undefined;
    const chunk = lettersAt(bytes, at + 4, 4);
    if (chunk === 'IEND') return hasPixels ? [view.getUint32(16), view.getUint32(20)] : undefined;
    hasPixels ||= chunk === 'IDAT';
    at = end + 4;
  }
}

const JPEG_FRAMES = [0xc0, 0xc1, 0xc2];
const JPEG_SCAN = 0xda;
const JPEG_END = 0xd9;

function jpegSize(bytes: Uint8Array, view: DataView): Size | undefined {
  let size: Size | undefined;
  for (let at = 2; bytes[at] === 0xff; ) {
    const marker = view.getUint8(at + 1);
    if (marker === JPEG_SCAN) {
      const end = bytes.findLastIndex((byte, index) => byte === JPEG_END && bytes[index - 1] === 0xff);
      return end > at ? size : undefined;
    }
    if (JPEG_FRAMES.includes(marker)) size = [view.getUint16(at + 7), view.getUint16(at + 5)];
    at += marker === 0xff ? 1 : 2 + view.getUint16(at + 2);
  }
  return undefined;
}

function gifSize(bytes: Uint8Array, view: DataView): Size | undefined {
  const isWhole = lettersAt(bytes, bytes.length - 2, 2) === '\0;';
  return isWhole ? [view.getUint16(6, true), view.getUint16(8, true)] : undefined;
}

const FORMATS = [
  ['\x89PNG\r\n\x1a\n', 'image/png', pngSize],
  ['\xff\xd8\xff', 'image/jpeg', jpegSize],
  ['GIF8', 'image/gif', gifSize],
] as const;

/** Goes by the content, whatever the file is called. Undefined for another format, or a damaged file. */
export function readPicture(bytes: Uint8Array): Picture | undefined {
  const format = FORMATS.find(([signature]) => lettersAt(bytes, 0, signature.length) === signature);
  if (!format) return undefined;
  const [, mediaType, sizeOf] = format;
  try {
    const [width, height] = sizeOf(bytes, new DataView(bytes.buffer, bytes.byteOffset, bytes.length)) ?? [];
    return width && height ? { bytes, mediaType, width, height } : undefined;
  } catch (error) {
    // A cut-off file makes a reader run past its end.
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

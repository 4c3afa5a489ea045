import crc32 from 'crc-32';
import { imageMeta } from 'image-meta';
import type { PictureFile } from '../document.ts';
import { readWebp } from './webp.ts';

function lettersAt(bytes: Uint8Array, start: number, length: number): string {
  return String.fromCharCode(...bytes.subarray(start, start + length));
}

function isIntactPng(bytes: Uint8Array, view: DataView): boolean {
  let hasPixels = false;
  for (let at = 8; ; ) {
    const end = at + 8 + view.getUint32(at);
    if (view.getInt32(end) !== crc32.buf(bytes.subarray(at + 4, end))) return false;
    const chunk = lettersAt(bytes, at + 4, 4);
    if (chunk === 'IEND') return hasPixels && lettersAt(bytes, 12, 4) === 'IHDR';
    hasPixels ||= chunk === 'IDAT';
    at = end + 4;
  }
}

/** Baseline, extended and progressive. Browsers and Word cannot show the other kinds. */
const JPEG_FRAMES = [0xc0, 0xc1, 0xc2];
const JPEG_SCAN = 0xda;
const JPEG_END = 0xd9;

function isIntactJpeg(bytes: Uint8Array, view: DataView): boolean {
  const end = bytes.findLastIndex((byte, index) => byte === JPEG_END && bytes[index - 1] === 0xff);
  let hasFrame = false;
  for (let at = 2; at < end && bytes[at] === 0xff; ) {
    const marker = view.getUint8(at + 1);
    if (marker === JPEG_SCAN) return hasFrame;
    hasFrame ||= JPEG_FRAMES.includes(marker);
    at += marker === 0xff ? 1 : 2 + view.getUint16(at + 2);
  }
  return false;
}

/** image-meta reads only a file's header, so it does not notice damage further on. */
const FORMATS = [
  ['\x89PNG\r\n\x1a\n', 'image/png', isIntactPng],
  ['\xff\xd8\xff', 'image/jpeg', isIntactJpeg],
  ['GIF8', 'image/gif', (bytes: Uint8Array): boolean => lettersAt(bytes, bytes.length - 2, 2) === '\0;'],
] as const;

/** Detects the format from the content, whatever the file is called. Undefined for another format, or a damaged file. */
export function readPicture(bytes: Uint8Array): PictureFile | undefined {
  const format = FORMATS.find(([signature]) => lettersAt(bytes, 0, signature.length) === signature);
  try {
    if (!format) return /^RIFF.{4}WEBP/s.test(lettersAt(bytes, 0, 12)) ? readWebp(bytes) : undefined;
    const [, mediaType, isIntact] = format;
    if (!isIntact(bytes, new DataView(bytes.buffer, bytes.byteOffset, bytes.length))) return undefined;
    const { width, height } = imageMeta(bytes);
    return height > 0 ? { bytes, mediaType, width, height } : undefined;
  } catch {
    // A check ran past the end of a cut-off file, or image-meta found no size.
    return undefined;
  }
}

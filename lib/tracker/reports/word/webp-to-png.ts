// This decoder is plain JavaScript. The better-known ones are WebAssembly, which workerd does not compile at run time.
import { PngEncoder } from 'image-in-browser/lib/src/formats/png-encoder.js';
import { VP8LColorCache } from 'image-in-browser/lib/src/formats/webp/vp8l-color-cache.js';
import { WebPDecoder } from 'image-in-browser/lib/src/formats/webp-decoder.js';

const HASH_MULTIPLIER = 0x1e35a7bd;

// The library multiplies in floating point, which drops low bits and gives a lossless image some wrong pixels.
VP8LColorCache.prototype.insert = function (
  this: { _colors: Uint32Array; _hashShift: number },
  argb: number,
): void {
  this._colors[Math.imul(argb, HASH_MULTIPLIER) >>> this._hashShift] = argb;
};

/** Bound its pixels first. */
export function canDecodeWebp(bytes: Uint8Array): boolean {
  try {
    return new WebPDecoder().decode({ bytes }) !== undefined;
  } catch {
    return false;
  }
}

/** Undefined for a damaged file. Bound its pixels first. */
export function webpToPng(bytes: Uint8Array): Uint8Array | undefined {
  try {
    const image = new WebPDecoder().decode({ bytes });
    return image && new PngEncoder({ level: 3 }).encode({ image });
  } catch {
    return undefined;
  }
}

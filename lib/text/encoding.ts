import { Refusal } from '../http/errors.ts';

type Encoding = 'utf-8' | 'utf-16le' | 'utf-16be';

/** By the byte order mark or, without one, by where the zero bytes of two ASCII characters fall. */
export function detectEncoding([a, b, c, d]: Uint8Array): Encoding {
  if ((a === 0xff && b === 0xfe) || (a && b === 0 && c && d === 0)) return 'utf-16le';
  if ((a === 0xfe && b === 0xff) || (a === 0 && b && c === 0 && d)) return 'utf-16be';
  return 'utf-8';
}

/** Decodes UTF-8 or UTF-16, with or without a byte order mark. Refuses anything else, naming `what`. */
export function decodeText(bytes: Uint8Array, what: string): string {
  const encoding = detectEncoding(bytes);
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw new Refusal('invalid', `${what} is not valid ${encoding.toUpperCase()}; save it as UTF-8`);
  }
}

/** Like `decodeText`, for scanner output: a stray byte in one banner must not cost the whole file. */
export function decodeTextLeniently(bytes: Uint8Array): string {
  return new TextDecoder(detectEncoding(bytes)).decode(bytes);
}

/** The same text as UTF-8 without a byte order mark. UTF-8 input is neither copied nor checked. */
export function toUtf8(bytes: Uint8Array, what: string): Uint8Array {
  if (detectEncoding(bytes) !== 'utf-8') return new TextEncoder().encode(decodeText(bytes, what));
  return bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf ? bytes.subarray(3) : bytes;
}

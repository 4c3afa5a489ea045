// In a browser this entry uses the built-in decoders, so the panel carries no tables.
import {
  getBOMEncoding,
  labelToName,
  legacyHookDecode,
  normalizeEncoding,
  TextDecoder,
} from '@exodus/bytes/encoding-browser.js';
import { quote, Refusal } from '../../core/refusal.ts';

function zeroBytes(what: string): Refusal {
  const cause = 'it is not text, or it is UTF-16 without a byte order mark';
  return new Refusal('invalid', `${what} holds zero bytes: ${cause}; save it as UTF-8 text`);
}

/** A byte order mark, else the declared encoding, else UTF-8. Needs only the first three bytes. */
export function encodingOf(bytes: Uint8Array, what: string, declared = 'utf-8'): string {
  const encoding = getBOMEncoding(bytes) ?? normalizeEncoding(declared);
  if (!encoding || encoding === 'replacement')
    throw new Refusal(
      'invalid',
      `${what} declares the unknown encoding ${quote(declared)}; save it as UTF-8`,
    );
  if (!encoding.startsWith('utf-16') && bytes.subarray(0, 2).includes(0)) throw zeroBytes(what);
  return encoding;
}

export function notValidIn(encoding: string, what: string): Refusal {
  return new Refusal('invalid', `${what} is not valid ${labelToName(encoding)}; save it as UTF-8`);
}

/** For text that must never hold a replaced byte. A refusal names `what`. */
export function decodeText(bytes: Uint8Array, what: string, declared?: string): string {
  const encoding = encodingOf(bytes, what, declared);
  let text: string;
  try {
    text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw notValidIn(encoding, what);
  }
  if (text.includes('\0')) throw zeroBytes(what);
  return text;
}

/** For what tools print: a stray byte in one banner becomes U+FFFD, and the file is still read. */
export function decodeTextLeniently(bytes: Uint8Array, encoding?: string): string {
  return legacyHookDecode(bytes, encoding);
}

type Chunks = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

/** Like `decodeTextLeniently`, for a long text. `encoding` is what `encodingOf` gave. */
export async function* decodePieces(chunks: Chunks, encoding: string): AsyncGenerator<string> {
  const decoder = new TextDecoder(encoding);
  for await (const chunk of chunks) yield decoder.decode(chunk, { stream: true });
  yield decoder.decode();
}

/** Refuses what `decodeText` would, without holding the text. */
export async function requireText(chunks: Chunks, encoding: string, what: string): Promise<void> {
  const decoder = new TextDecoder(encoding, { fatal: true });
  function holdsZero(chunk?: Uint8Array): boolean {
    try {
      return decoder.decode(chunk, { stream: chunk !== undefined }).includes('\0');
    } catch {
      throw notValidIn(encoding, what);
    }
  }
  let hasZero = false;
  for await (const chunk of chunks) hasZero = holdsZero(chunk) || hasZero;
  if (holdsZero() || hasZero) throw zeroBytes(what);
}

/** The same text as UTF-8 without a byte order mark. UTF-8 input is neither copied nor checked. */
export function toUtf8(bytes: Uint8Array, what: string, declared?: string): Uint8Array {
  if (encodingOf(bytes, what, declared) !== 'utf-8')
    return new TextEncoder().encode(decodeText(bytes, what, declared));
  return getBOMEncoding(bytes) ? bytes.subarray(3) : bytes;
}

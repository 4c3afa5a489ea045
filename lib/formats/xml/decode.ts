import { normalizeEncoding } from '@exodus/bytes/encoding-browser.js';
import { decodeText, encodingOf } from '../text/encoding.ts';

/** A report may have blank lines and `#` comments before its XML. */
const DECLARATION = /^(?:\s|#[^\n]*\n)*<\?xml\s[^>]*?encoding\s*=\s*["']([^"'>]+)["']/;
export const DECLARATION_BYTES = 1024;

/** The encoding that the XML declaration names. A byte order mark keeps the pattern from matching. */
function declaredIn(bytes: Uint8Array): string | undefined {
  const label = DECLARATION.exec(String.fromCharCode(...bytes.subarray(0, DECLARATION_BYTES)))?.[1];
  // .NET declares UTF-16 in any XML that it wrote to a string, but these bytes were just read as ASCII.
  if (label && normalizeEncoding(label)?.startsWith('utf-16')) return 'utf-8';
  // Python's spelling is not among the standard's labels.
  return label?.replace(/^latin-1$/i, 'latin1');
}

/** Like `decodeText`. The XML declaration comes before the `charset` that the bytes were sent with. */
export function decodeXml(bytes: Uint8Array, what: string, charset?: string): string {
  return decodeText(bytes, what, declaredIn(bytes) ?? charset);
}

/** The encoding that `decodeXml` would use, from the first `DECLARATION_BYTES`. The text need not be XML. */
export function encodingOfXml(opening: Uint8Array, what: string, charset?: string): string {
  return encodingOf(opening, what, declaredIn(opening) ?? charset);
}

/** As UTF-8, with a byte order mark where that must overrule the text's own declaration. */
export function encodeXml(text: string): Uint8Array<ArrayBuffer> {
  const encoder = new TextEncoder();
  const declared = declaredIn(encoder.encode(text.slice(0, DECLARATION_BYTES))) ?? 'utf-8';
  return encoder.encode(normalizeEncoding(declared) === 'utf-8' ? text : `\uFEFF${text}`);
}

import { decodeText, decodeTextLeniently } from '../text/encoding.ts';

const DECLARES_WESTERN =
  /^\s*<\?xml\s[^>]*?encoding\s*=\s*["'](?:iso[-_]?8859-1|latin-?1|windows-1252|cp1252)["']/i;
const DECLARATION_BYTES = 256;

/**
 * The text, if it declares ISO-8859-1 or windows-1252. A byte order mark or UTF-16 overrules that, since
 * editors and shells change the encoding and leave the declaration. Both are read as windows-1252,
 * as browsers do.
 */
function decodeWestern(bytes: Uint8Array): string | undefined {
  // A byte order mark or UTF-16's zero bytes keep the pattern from matching.
  if (!DECLARES_WESTERN.test(String.fromCharCode(...bytes.subarray(0, DECLARATION_BYTES)))) return undefined;
  // Without `stream`, some releases of Node take a short cut that misreads the bytes 80 to 9F.
  return new TextDecoder('windows-1252').decode(bytes, { stream: true });
}

/** Decodes UTF-8, UTF-16 and declared ISO-8859-1 or windows-1252. Refuses anything else, naming `what`. */
export function decodeXml(bytes: Uint8Array, what: string): string {
  return decodeWestern(bytes) ?? decodeText(bytes, what);
}

/** Like `decodeXml`, but a stray byte becomes U+FFFD. Text that is not XML decodes as usual. */
export function decodeXmlLeniently(bytes: Uint8Array): string {
  return decodeWestern(bytes) ?? decodeTextLeniently(bytes);
}

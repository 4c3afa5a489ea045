import { unzipSync } from 'fflate';
import { decodeTextLeniently } from '../../lib/formats/text/encoding.ts';
import { endingOf, type Kind, requireEndingFor } from '../terminal/endings.ts';

const SIGNATURES: [start: RegExp, kind: Kind][] = [
  [/^\xD0\xCF/, 'an old Office file'],
  [/^\{\\rtf/, 'rich text'],
  [/^%PDF-/, 'a PDF'],
  [/^\x89PNG/, 'a PNG image'],
  [/^\xFF\xD8\xFF/, 'a JPEG image'],
  [/^GIF8[79]a/, 'a GIF image'],
  [/^RIFF.{4}WEBP/s, 'a WebP image'],
  // biome-ignore lint/suspicious/noControlCharactersInRegex: the format begins with one
  [/^\x1F\x8B/, 'compressed with gzip'],
];

function zipKind(bytes: Uint8Array): Kind {
  const names = new Set<string>();
  try {
    // The filter sees each name, and lets nothing be unpacked.
    unzipSync(bytes, { filter: ({ name }) => !names.add(name) });
  } catch {
    return 'a zip archive';
  }
  if (names.has('xl/workbook.xml')) return 'an Excel workbook';
  return [...names].some((name) => /^word\/document\d*\.xml$/.test(name))
    ? 'a Word document'
    : 'a zip archive';
}

function kindOf(bytes: Uint8Array, contentType: string): Kind {
  const start = String.fromCharCode(...bytes.subarray(0, 12));
  if (/^PK\p{Cc}/u.test(start)) return zipKind(bytes);
  const signed = SIGNATURES.find(([signature]) => signature.test(start));
  if (signed) return signed[1];
  if (contentType.startsWith('text/csv')) return 'CSV';
  const text = decodeTextLeniently(bytes.subarray(0, 1024)).trimStart();
  if (/^<(!doctype )?html/i.test(text)) return 'HTML';
  if (text.startsWith('<')) return 'XML';
  if (/^(\{|\[\s*[\]{["])/.test(text)) return 'JSON';
  if (/^.*\t/.test(text)) return 'a table with tabs';
  return /^.*[,;]/.test(text) ? 'CSV' : 'of another kind';
}

/** The content decides, except that a stored file may always keep its own ending. */
export function requireFittingEnding(file: string, bytes: Uint8Array, headers: Headers): void {
  const ownName = /filename="([^"]*)"/.exec(headers.get('Content-Disposition') ?? '')?.[1] ?? '';
  if (bytes.length === 0 || endingOf(file) === endingOf(ownName)) return;
  requireEndingFor(kindOf(bytes, headers.get('Content-Type') ?? ''), file);
}

import { extname } from 'node:path';
import { unzipSync } from 'fflate';
import { decodeTextLeniently } from '../../lib/formats/text/encoding.ts';

const TEXT = ['txt', 'log', 'md', 'yaml', 'yml'];

/** The endings that suit each kind of content, the usual one first. */
const KINDS = {
  'an Excel workbook': ['xlsx', 'xlsm', 'zip'],
  'a Word document': ['docx', 'dotx', 'docm', 'zip'],
  'a zip archive': ['zip', 'odt', 'ods', 'pptx'],
  'an old Office file': ['doc', 'xls'],
  'rich text': ['rtf', 'doc'],
  'a PDF': ['pdf'],
  'a PNG image': ['png'],
  'a JPEG image': ['jpg', 'jpeg'],
  'a GIF image': ['gif'],
  'a WebP image': ['webp'],
  'compressed with gzip': ['gz', 'tgz'],
  CSV: ['csv', ...TEXT],
  'a table with tabs': ['tsv', 'csv', ...TEXT],
  HTML: ['html', 'htm', ...TEXT],
  XML: ['xml', 'nessus', 'svg', 'html', 'htm', ...TEXT],
  JSON: ['json', 'jsonl', 'ndjson', ...TEXT],
  'of another kind': TEXT,
};
type Kind = keyof typeof KINDS;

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

export function endingOf(file: string): string {
  return extname(file).slice(1).toLowerCase();
}

/** Refuses an ending that promises another kind of content. A stored file may always keep its own. */
export function requireFittingEnding(file: string, bytes: Uint8Array, headers: Headers): void {
  const ending = endingOf(file);
  const ownName = /filename="([^"]*)"/.exec(headers.get('Content-Disposition') ?? '')?.[1] ?? '';
  const isKnown = Object.values(KINDS).some((endings) => endings.includes(ending));
  if (!isKnown || ending === endingOf(ownName) || bytes.length === 0) return;
  const kind = kindOf(bytes, headers.get('Content-Type') ?? '');
  if (KINDS[kind].includes(ending)) return;
  const advice = kind === 'of another kind' ? 'choose another ending' : `end its name in .${KINDS[kind][0]}`;
  throw new Error(`${file} was not written: the download is ${kind}, and not .${ending}; ${advice}`);
}

import { extname } from 'node:path';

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
  'plain text': TEXT,
  'of another kind': TEXT,
};
export type Kind = keyof typeof KINDS;

export function endingOf(file: string): string {
  return extname(file).slice(1).toLowerCase();
}

/** Refuses an ending that promises another kind of content. One that we do not know promises nothing. */
export function requireEndingFor(kind: Kind, file: string, ending = endingOf(file)): void {
  const isKnown = Object.values(KINDS).some((endings) => endings.includes(ending));
  if (!isKnown || KINDS[kind].includes(ending)) return;
  const advice = kind === 'of another kind' ? 'choose another ending' : `end its name in .${KINDS[kind][0]}`;
  throw new Error(`${file} was not written: the download is ${kind}, and not .${ending}; ${advice}`);
}

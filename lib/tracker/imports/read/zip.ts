import { Unzip, type UnzipFileInfo, UnzipInflate, unzipSync } from 'fflate';
import { quote, Refusal } from '../../../core/refusal.ts';
import { exportAdvice } from './other-files.ts';

const MAX_ENTRIES = 1000;
/** Deflate can expand a thousandfold, so small pieces keep each step of unpacking small. */
const PIECE_BYTES = 8 * 1024;
/** Folders, and what macOS and Windows add on their own. Some Windows programs write backslashes. */
const NO_CONTENT =
  /[/\\]$|^__MACOSX[/\\]|(?:^|[/\\])(?:\.DS_Store|\._[^/\\]*|(?:eh)?thumbs\.db|desktop\.ini)$/i;
const [STORED, DEFLATED] = [0, 8];

function damaged(): Refusal {
  return new Refusal('invalid', 'The zip file is damaged or cut short');
}

/** Reads only the index at the end. */
function listEntries(bytes: Uint8Array): UnzipFileInfo[] {
  const entries: UnzipFileInfo[] = [];
  function note(entry: UnzipFileInfo): boolean {
    if (entries.push(entry) > MAX_ENTRIES)
      throw new Refusal(
        'invalid',
        `The zip file has more than ${MAX_ENTRIES} entries; it must hold one report`,
      );
    return false;
  }
  try {
    unzipSync(bytes, { filter: note });
  } catch (error) {
    throw error instanceof Refusal ? error : damaged();
  }
  return entries.filter(({ name }) => !NO_CONTENT.test(name));
}

/** The one file in a zip. */
export function soleEntry(bytes: Uint8Array): UnzipFileInfo {
  const entries = listEntries(bytes);
  const names = entries.map(({ name }) => name);
  if (names.includes('xl/workbook.xml'))
    throw new Refusal(
      'invalid',
      'This is an Excel workbook. If it holds a Nessus or OpenVAS export, save it as CSV',
    );
  if (names.includes('[Content_Types].xml') || names.includes('mimetype'))
    throw new Refusal('invalid', `This is an office document. ${exportAdvice()}`);
  const [entry] = entries;
  if (!entry) throw new Refusal('invalid', 'The zip file is empty');
  if (entries.length > 1) {
    const some = names.slice(0, 3).map((name) => quote(name));
    throw new Refusal(
      'invalid',
      `The zip file holds ${names.length} files, such as ${some.join(', ')}; unpack it and import each report`,
    );
  }
  const isEncrypted = ((bytes[6] ?? 0) & 1) === 1;
  if (isEncrypted || ![STORED, DEFLATED].includes(entry.compression))
    throw new Refusal(
      'invalid',
      'The zip file has a password or an unusual compression; unpack it and import the file inside',
    );
  return entry;
}

/** Stops as soon as the entry outgrows its stated size. */
export function* unzippedChunks(
  bytes: Uint8Array,
  { name, originalSize }: UnzipFileInfo,
): Generator<Uint8Array> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  const unzip = new Unzip((file) => {
    if (file.name !== name) return;
    file.ondata = (error, chunk) => {
      if (error) throw error;
      size += chunk.length;
      chunks.push(chunk);
    };
    file.start();
  });
  unzip.register(UnzipInflate);
  for (let start = 0; start < bytes.length; start += PIECE_BYTES) {
    try {
      unzip.push(bytes.subarray(start, start + PIECE_BYTES), start + PIECE_BYTES >= bytes.length);
    } catch {
      throw damaged();
    }
    if (size > originalSize) throw damaged();
    yield* chunks.splice(0);
  }
  if (size < originalSize) throw damaged();
}

import { Unzip, type UnzipFileInfo, UnzipInflate, unzipSync } from 'fflate';
import { type Content, openingOf } from '../../../core/content.ts';
import { quote, Refusal } from '../../../core/refusal.ts';
import { exportAdvice } from './other-files.ts';

const MAX_ENTRIES = 1000;
/** Room for the index of that many entries, at the end of the file. */
const INDEX_BYTES = 4 * 1024 * 1024;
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
export async function soleEntry(file: Content): Promise<UnzipFileInfo> {
  // The index holds offsets into the whole file. The space that is never filled takes no memory.
  const bytes = new Uint8Array(file.size);
  const indexStart = Math.max(0, file.size - INDEX_BYTES);
  bytes.set(await openingOf(file, 8));
  bytes.set(await file.slice(indexStart).bytes(), indexStart);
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
export async function* unzippedChunks(
  pieces: AsyncIterable<Uint8Array>,
  packedSize: number,
  { name, originalSize }: UnzipFileInfo,
): AsyncGenerator<Uint8Array> {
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
  let pushed = 0;
  for await (const piece of pieces) {
    pushed += piece.length;
    try {
      unzip.push(piece, pushed === packedSize);
    } catch {
      throw damaged();
    }
    if (size > originalSize) throw damaged();
    yield* chunks.splice(0);
  }
  if (size < originalSize) throw damaged();
}

import crc32 from 'crc-32';
import { Unzip, UnzipInflate, unzipSync, Zip, ZipDeflate, type ZipInputFile } from 'fflate';
import { Refusal } from '../../../core/refusal.ts';
import { createYielder } from '../../../core/time-slices.ts';

const MAX_UNPACKED_BYTES = 50 * 1024 * 1024;
const MAX_PARTS = 1000;
/** Deflate can expand a thousandfold, so small pieces keep each step of unpacking small. */
const PIECE_BYTES = 8 * 1024;

export type Parts = Map<string, Uint8Array>;

export function notWord(): Refusal {
  return new Refusal(
    'invalid',
    'The template is not a .docx file, or is damaged or locked; save it as a Word document without a password',
  );
}

/** Counts the bytes as they come, since the sizes that a zip declares may be false. */
async function unpackChunks(bytes: Uint8Array): Promise<Map<string, BlobPart[]>> {
  const chunks = new Map<string, BlobPart[]>();
  let size = 0;
  let count = 0;
  const unzip = new Unzip((file) => {
    if (++count > MAX_PARTS) throw new Refusal('too_large', `The template has more than ${MAX_PARTS} parts`);
    const own: BlobPart[] = [];
    chunks.set(file.name, own);
    file.ondata = (error, chunk) => {
      if (error) throw error;
      size += chunk.length;
      own.push(chunk as BlobPart);
    };
    file.start();
  });
  unzip.register(UnzipInflate);
  const yieldIfDue = createYielder();
  for (let start = 0; start < bytes.length; start += PIECE_BYTES) {
    unzip.push(bytes.subarray(start, start + PIECE_BYTES), start + PIECE_BYTES >= bytes.length);
    if (size > MAX_UNPACKED_BYTES)
      throw new Refusal('too_large', `The template unpacks to more than ${MAX_UNPACKED_BYTES} bytes`);
    await yieldIfDue();
  }
  return chunks;
}

export async function unpackTemplate(bytes: Uint8Array): Promise<Parts> {
  try {
    // Reads only the index at the end, which a cut-off file lacks.
    let listed = 0;
    unzipSync(bytes, {
      filter: () => {
        if (++listed > MAX_PARTS)
          throw new Refusal('too_large', `The template has more than ${MAX_PARTS} parts`);
        return false;
      },
    });
    const parts: Parts = new Map();
    for (const [name, chunks] of await unpackChunks(bytes))
      if (!name.endsWith('/')) parts.set(name, new Uint8Array(await new Blob(chunks).arrayBuffer()));
    return parts;
  } catch (error) {
    throw error instanceof Refusal ? error : notWord();
  }
}

/** Pictures are most of a report's bytes, and fflate's own checksum takes three times as long. */
function store(zip: Zip, filename: string, bytes: Uint8Array): void {
  const part: ZipInputFile = { filename, size: bytes.length, crc: crc32.buf(bytes), compression: 0 };
  zip.add(part);
  part.ondata?.(null, bytes as Uint8Array<ArrayBuffer>, true);
}

export async function pack(parts: Parts): Promise<Blob> {
  const chunks: BlobPart[] = [];
  const zip = new Zip((error, chunk) => {
    if (error) throw error;
    chunks.push(chunk as BlobPart);
  });
  const yieldIfDue = createYielder();
  for (const [name, bytes] of parts) {
    if (/\.(png|jpe?g|gif)$/i.test(name)) store(zip, name, bytes);
    else {
      const part = new ZipDeflate(name, { level: 3 });
      zip.add(part);
      part.push(bytes, true);
    }
    await yieldIfDue();
  }
  zip.end();
  return new Blob(chunks);
}

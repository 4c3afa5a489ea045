import crc32 from 'crc-32';
import { Deflate, Unzip, UnzipInflate, unzipSync, Zip, type ZipInputFile } from 'fflate';
import { Refusal } from '../../../core/refusal.ts';
import { webStreamOf } from '../../../core/streams.ts';
import { createYielder } from '../../../core/time-slices.ts';
import type { Pictures } from '../document.ts';
import type { SetAside } from './set-aside.ts';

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

/** The keys of the report's pictures, by their paths. Their parts are empty until the file is zipped. */
export type PictureParts = Map<string, string>;

type Compressed = Pick<ZipInputFile, 'size' | 'crc' | 'compression'> & { bytes: Uint8Array };
export type PackedPart = { filename: string } & (Compressed | { picture: string });

/** Pictures are most of a report's bytes, and fflate's own checksum takes three times as long. */
function stored(bytes: Uint8Array): Compressed {
  return { size: bytes.length, crc: crc32.buf(bytes), compression: 0, bytes };
}

function deflated(pieces: Uint8Array[]): Compressed {
  const chunks: Uint8Array[] = [];
  const deflate = new Deflate({ level: 3 }, (chunk) => chunks.push(chunk));
  let [size, crc] = [0, 0];
  for (const piece of pieces) {
    deflate.push(piece);
    size += piece.length;
    crc = crc32.buf(piece, crc);
  }
  deflate.push(new Uint8Array(), true);
  const bytes = new Uint8Array(chunks.reduce((sum, { length }) => sum + length, 0));
  let at = 0;
  for (const chunk of chunks) {
    bytes.set(chunk, at);
    at += chunk.length;
  }
  return { size, crc, compression: 8, bytes };
}

/** `report` has what a filled template keeps outside its parts. */
export function compressParts(
  parts: Parts,
  report?: { pictures: PictureParts; setAside: SetAside },
): PackedPart[] {
  return Array.from(parts, ([filename, bytes]) => {
    const picture = report?.pictures.get(filename);
    if (picture) return { filename, picture };
    if (/\.(png|jpe?g|gif)$/i.test(filename)) return { filename, ...stored(bytes) };
    return { filename, ...deflated(report?.setAside.restore(bytes) ?? [bytes]) };
  });
}

/** Unlike a `Blob`, it makes no copy of the bytes that it is given. */
export class ZipFile {
  readonly size: number;
  readonly #chunks: Uint8Array[];

  constructor(chunks: Uint8Array[]) {
    this.#chunks = chunks;
    this.size = chunks.reduce((sum, { length }) => sum + length, 0);
  }

  stream(): ReadableStream<Uint8Array> {
    return webStreamOf(this.#chunks);
  }

  async bytes(): Promise<Uint8Array<ArrayBuffer>> {
    const whole = new Uint8Array(this.size);
    const yieldIfDue = createYielder();
    let at = 0;
    for (const chunk of this.#chunks) {
      whole.set(chunk, at);
      at += chunk.length;
      await yieldIfDue();
    }
    return whole;
  }
}

export async function zipParts(parts: PackedPart[], pictures?: Pictures): Promise<ZipFile> {
  const chunks: Uint8Array[] = [];
  const zip = new Zip((error, chunk) => {
    if (error) throw error;
    chunks.push(chunk);
  });
  const yieldIfDue = createYielder();
  for (const part of parts) {
    const { bytes, ...facts } = 'picture' in part ? stored(pictures?.get(part.picture) as Uint8Array) : part;
    const file: ZipInputFile = { ...facts, filename: part.filename };
    zip.add(file);
    file.ondata?.(null, bytes as Uint8Array<ArrayBuffer>, true);
    await yieldIfDue();
  }
  zip.end();
  return new ZipFile(chunks);
}

/** For a small document, since it compresses without a pause. */
export async function pack(parts: Parts): Promise<Uint8Array<ArrayBuffer>> {
  return (await zipParts(compressParts(parts))).bytes();
}

import { webStreamOf } from './streams.ts';

type Bytes = Uint8Array<ArrayBuffer>;

const CHUNK_BYTES = 256 * 1024;

/** Bytes that can be read from their start any number of times. */
export interface Rereadable {
  read(): AsyncIterable<Uint8Array> | Iterable<Uint8Array>;
}

interface Ranged {
  read(start: number, end: number): ReturnType<Rereadable['read']>;
}

/** Cuts chunks up, without copying, so that none is longer than `size`. */
export async function* inPieces(
  chunks: ReturnType<Rereadable['read']>,
  size: number,
): AsyncGenerator<Uint8Array> {
  for await (const chunk of chunks)
    for (let at = 0; at < chunk.length; at += size) yield chunk.subarray(at, at + size);
}

/** The first `size` bytes, or all if there are fewer. */
export async function openingOf(source: Rereadable, size: number): Promise<Bytes> {
  const opening = new Uint8Array(size);
  let filled = 0;
  for await (const chunk of source.read()) {
    opening.set(chunk.subarray(0, size - filled), filled);
    filled += chunk.length;
    if (filled >= size) break;
  }
  return opening.subarray(0, filled);
}

/** A range of bytes in memory or in a file. It is like a `Blob`, which would copy the first and cannot read the second. */
export class Content implements Rereadable {
  readonly size: number;
  readonly #source: Uint8Array | Ranged;
  readonly #start: number;

  constructor(source: Uint8Array | Ranged, size: number, start = 0) {
    this.#source = source;
    this.size = size;
    this.#start = start;
  }

  static of(bytes: Uint8Array): Content {
    return new Content(bytes, bytes.length);
  }

  get isInMemory(): boolean {
    return this.#source instanceof Uint8Array;
  }

  slice(start: number, end = this.size): Content {
    return new Content(this.#source, Math.min(end, this.size) - start, this.#start + start);
  }

  read(): ReturnType<Rereadable['read']> {
    const [source, start, end] = [this.#source, this.#start, this.#start + this.size];
    return source instanceof Uint8Array
      ? inPieces([source.subarray(start, end)], CHUNK_BYTES)
      : source.read(start, end);
  }

  stream(): ReadableStream<Bytes> {
    return webStreamOf(this.read()) as ReadableStream<Bytes>;
  }

  /** What is in memory already is not copied. */
  async bytes(): Promise<Bytes> {
    if (!(this.#source instanceof Uint8Array)) return openingOf(this, this.size);
    return this.#source.subarray(this.#start, this.#start + this.size) as Bytes;
  }
}

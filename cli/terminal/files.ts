import { Buffer } from 'node:buffer';
import { createReadStream, createWriteStream, rmSync } from 'node:fs';
import { realpath, rename, stat } from 'node:fs/promises';
import process from 'node:process';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createGunzip, createGzip } from 'node:zlib';
import { TextDecoder } from '@exodus/bytes/encoding-browser.js';
import { isGzip } from '../../lib/formats/gzip.ts';
import { encodingOf, notValidIn, toUtf8 } from '../../lib/formats/text/encoding.ts';
import { explainFile } from './failure.ts';

type Chunks = AsyncGenerator<Uint8Array>;

/** Enough to tell gzip and each encoding apart. */
const HEAD_BYTES = 4;
const UNZIP_CHUNK_BYTES = 64 * 1024;
const STOP_SIGNALS = ['SIGINT', 'SIGTERM'] as const;

export function nameOfInput(file: string): string {
  return file === '-' ? 'standard input' : file;
}

/** False for standard input and pipes. */
export async function canReadTwice(file: string): Promise<boolean> {
  if (file === '-') return false;
  const found = await stat(file).catch(explainFile('read', file));
  return found.isFile() || found.isDirectory();
}

/** The same bytes, with a first chunk of at least `HEAD_BYTES` unless there are fewer in all. */
async function peek(chunks: AsyncIterable<Uint8Array>): Promise<{ head: Uint8Array; all: Chunks }> {
  const source = chunks[Symbol.asyncIterator]();
  let head: Uint8Array = new Uint8Array();
  while (head.length < HEAD_BYTES) {
    const { done, value } = await source.next();
    if (done) break;
    head = Buffer.concat([head, value]);
  }
  async function* all(): Chunks {
    yield head;
    yield* { [Symbol.asyncIterator]: () => source };
  }
  return { head, all: all() };
}

async function* unzipped(chunks: AsyncIterable<Uint8Array>): Chunks {
  const { head, all } = await peek(chunks);
  if (!isGzip(head)) return yield* all;
  const gunzip = createGunzip({ chunkSize: UNZIP_CHUNK_BYTES });
  yield* Readable.from(all, { objectMode: false })
    .on('error', (error) => gunzip.destroy(error))
    .pipe(gunzip);
}

async function* contentsOf(file: string): Chunks {
  try {
    yield* unzipped(file === '-' ? process.stdin : createReadStream(file));
  } catch (error) {
    explainFile('read', nameOfInput(file))(error as Error);
  }
}

/** A text file or `-`, gzipped or not, as UTF-8 without a byte order mark. */
export async function* readText(file: string): Chunks {
  const name = nameOfInput(file);
  const { head, all } = await peek(contentsOf(file));
  const encoding = encodingOf(head, name);
  if (encoding === 'utf-8') {
    await all.next();
    yield toUtf8(head, name);
    return yield* all;
  }
  const decoder = new TextDecoder(encoding, { fatal: true });
  const convert = (chunk?: Uint8Array): Uint8Array => {
    try {
      return Buffer.from(decoder.decode(chunk, { stream: chunk !== undefined }));
    } catch {
      throw notValidIn(encoding, name);
    }
  };
  for await (const chunk of all) yield convert(chunk);
  yield convert();
}

/** The bytes of a file or `-`, gzipped or not. They keep their byte order mark, for whoever decodes them. */
export async function readWhole(file: string, maxBytes: number): Promise<Uint8Array<ArrayBuffer>> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of contentsOf(file)) {
    size += chunk.length;
    if (size > maxBytes) throw new Error(`Cannot read ${nameOfInput(file)}: it is over ${maxBytes} bytes`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** As `replaceFile`. A name that ends in `.gz` is gzipped. */
export function writeWhole(file: string, parts: AsyncIterable<Uint8Array>): Promise<void> {
  return replaceFile(file, parts, { gzip: /\.gz$/i.test(file) });
}

/** Replaces the file only once all is written. `mode` is for a new one. */
export async function replaceFile(
  file: string,
  parts: AsyncIterable<Uint8Array>,
  { gzip, mode }: { gzip?: boolean; mode?: number },
): Promise<void> {
  const target = await realpath(file).catch(() => file);
  const existing = await stat(target).catch(() => undefined);
  // A device or a pipe must not be replaced.
  const isDirect = existing !== undefined && !existing.isFile();
  const draft = `${target}.${process.pid}.partial`;
  const discard = (): void => rmSync(draft, { force: true });
  const stop = (signal: NodeJS.Signals): void => {
    discard();
    process.kill(process.pid, signal);
  };
  for (const signal of STOP_SIGNALS) process.once(signal, () => stop(signal));
  try {
    const sink = createWriteStream(isDirect ? target : draft, { mode: existing?.mode ?? mode });
    await new Promise((resolve, reject) => sink.once('open', resolve).once('error', reject));
    const source = Readable.from(parts, { objectMode: false });
    await (gzip ? pipeline(source, createGzip(), sink) : pipeline(source, sink));
    if (!isDirect) await rename(draft, target);
  } catch (error) {
    discard();
    if ((error as NodeJS.ErrnoException).syscall) explainFile('write', file)(error as Error);
    throw error;
  }
}

import { Buffer } from 'node:buffer';
import type { Hash } from 'node:crypto';

// The little of tar that a backup needs: plain files with short names, streamed in both directions.

export type Chunks = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

export interface Entry {
  name: string;
  size: number;
  content: Chunks;
}

const BLOCK = 512;
const NAME_BYTES = 100;
const OFFSET = { mode: 100, owner: 108, group: 116, size: 124, time: 136, sum: 148, type: 156, magic: 257 };
/** From this size on, the field holds a binary number. */
const OCTAL_SIZE_LIMIT = 8 ** 11;
const BINARY_MARK = 0x80;

export const TAR_END = new Uint8Array(2 * BLOCK);

function paddingOf(size: number): number {
  return (BLOCK - (size % BLOCK)) % BLOCK;
}

function checksumOf(header: Buffer): number {
  return header.reduce((sum, byte, at) => sum + (at >= OFFSET.sum && at < OFFSET.type ? 0x20 : byte), 0);
}

function headerOf({ name, size }: Entry): Buffer {
  if (Buffer.byteLength(name) > NAME_BYTES) throw new Error(`the name ${name} is too long for an archive`);
  const header = Buffer.alloc(BLOCK);
  const octal = (value: number, at: number, digits: number): number =>
    header.write(value.toString(8).padStart(digits, '0'), at);
  header.write(name);
  octal(0o600, OFFSET.mode, 7);
  octal(0, OFFSET.owner, 7);
  octal(0, OFFSET.group, 7);
  if (size < OCTAL_SIZE_LIMIT) octal(size, OFFSET.size, 11);
  else {
    header[OFFSET.size] = BINARY_MARK;
    header.writeBigUInt64BE(BigInt(size), OFFSET.size + 4);
  }
  octal(Math.floor(Date.now() / 1000), OFFSET.time, 11);
  header.write('0', OFFSET.type);
  header.write('ustar\x0000', OFFSET.magic);
  octal(checksumOf(header), OFFSET.sum, 7);
  return header;
}

export function textEntry(name: string, text: string): Entry {
  const bytes = Buffer.from(text);
  return { name, size: bytes.length, content: [bytes] };
}

/** The same entry, whose content feeds `hash` as it is read. */
export function hashing(entry: Entry, hash: Hash): Entry {
  async function* content(): AsyncGenerator<Uint8Array> {
    for await (const chunk of entry.content) {
      hash.update(chunk);
      yield chunk;
    }
  }
  return { ...entry, content: content() };
}

export async function* packEntry(entry: Entry): AsyncGenerator<Uint8Array> {
  yield headerOf(entry);
  yield* entry.content;
  yield new Uint8Array(paddingOf(entry.size));
}

export async function bytesOf(chunks: Chunks): Promise<Buffer> {
  const all: Uint8Array[] = [];
  for await (const chunk of chunks) all.push(chunk);
  return Buffer.concat(all);
}

function parseHeader(header: Buffer): Omit<Entry, 'content'> {
  const text = (from: number, to: number): string => header.toString('utf8', from, to).replace(/\0.*/s, '');
  const size =
    header[OFFSET.size] === BINARY_MARK
      ? Number(header.readBigUInt64BE(OFFSET.size + 4))
      : Number.parseInt(text(OFFSET.size, OFFSET.time), 8);
  const isIntact = Number.parseInt(text(OFFSET.sum, OFFSET.type), 8) === checksumOf(header) && size >= 0;
  if (!isIntact) throw new Error('a tar header is wrong');
  const name = text(0, NAME_BYTES);
  if (text(OFFSET.type, OFFSET.type + 1) !== '0') throw new Error('an entry is not a plain file');
  return { name, size };
}

/** An entry's content can be read until the next entry is asked for. */
export async function* unpack(source: AsyncIterable<Uint8Array>): AsyncGenerator<Entry> {
  const chunks = source[Symbol.asyncIterator]();
  let held: Uint8Array = new Uint8Array(0);
  let position = 0;

  async function* readUpTo(end: number): AsyncGenerator<Uint8Array> {
    while (position < end) {
      if (held.length === 0) {
        const next = await chunks.next();
        if (next.done) throw new Error('it is cut short');
        held = next.value;
      }
      const piece = held.subarray(0, Math.min(held.length, end - position));
      held = held.subarray(piece.length);
      position += piece.length;
      yield piece;
    }
  }

  try {
    for (;;) {
      const header = await bytesOf(readUpTo(position + BLOCK));
      if (header.every((byte) => byte === 0)) break;
      const { name, size } = parseHeader(header);
      const end = position + size;
      yield { name, size, content: readUpTo(end) };
      for await (const _unread of readUpTo(end + paddingOf(size)));
    }
    // To the end, where a compressed source checks itself.
    while (!(await chunks.next()).done);
  } finally {
    await chunks.return?.();
  }
}

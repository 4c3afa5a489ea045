import { createHash, randomUUID } from 'node:crypto';
import { type FileHandle, open, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline, Readable, type Transform } from 'node:stream';
import { createGunzip, createGzip } from 'node:zlib';
import type { ArchiveFile } from '../../lib/archive/tar.ts';
import { isDiskFull } from '../../lib/core/disk-full.ts';
import { webStreamOf } from '../../lib/core/streams.ts';
import type { ArchiveHost, TempFile } from '../../lib/platform/archive-host.ts';

const CHUNK_BYTES = 256 * 1024;

/** A failure or an early end on either side reaches the other. */
function through(zlib: Transform, source: ReadableStream<Uint8Array>): ReadableStream<Uint8Array> {
  pipeline(Readable.from(source, { objectMode: false }), zlib, () => {});
  return webStreamOf(zlib);
}

export const archiveHost: ArchiveHost = {
  gzip: (content) => through(createGzip({ level: 3, chunkSize: CHUNK_BYTES }), content),
  gunzip: (content) => through(createGunzip({ chunkSize: CHUNK_BYTES }), content),
  sha256: () => createHash('sha256'),
};

async function* chunksOf(file: FileHandle, start = 0, end = Infinity): AsyncGenerator<Uint8Array> {
  for (let position = start; position < end; ) {
    const buffer = new Uint8Array(Math.min(CHUNK_BYTES, end - position));
    const { bytesRead } = await file.read(buffer, 0, buffer.length, position);
    if (bytesRead === 0) return;
    position += bytesRead;
    yield buffer.subarray(0, bytesRead);
  }
}

/** The caller closes the file. */
export function archiveFile(file: FileHandle): ArchiveFile {
  return { stream: () => webStreamOf(chunksOf(file)) };
}

/** The file is unlinked at once, so not even a killed process leaves it behind. */
export async function openTempFile(
  folder: string,
  beforeWrite?: (bytes: number) => Promise<void>,
): Promise<TempFile> {
  const path = join(folder, `${randomUUID()}.tmp`);
  const nameDisk = (error: unknown): never => {
    throw isDiskFull(error) ? new Error(`the disk that holds ${folder} is full`, { cause: error }) : error;
  };
  const file = await open(path, 'wx+', 0o600).catch(nameDisk);
  await rm(path);
  let size = 0;
  return {
    get size() {
      return size;
    },
    async append(chunks) {
      for await (const chunk of chunks) {
        await beforeWrite?.(chunk.length).catch(nameDisk);
        for (let at = 0; at < chunk.length; ) {
          const { bytesWritten } = await file.write(chunk, at, chunk.length - at, size).catch(nameDisk);
          at += bytesWritten;
          size += bytesWritten;
        }
      }
    },
    read: (start, end = size) => chunksOf(file, start, end),
    async clear() {
      await file.truncate(0);
      size = 0;
    },
    close: () => file.close(),
  };
}

import { randomUUID } from 'node:crypto';
import { type FileHandle, open, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Chunks } from './tar.ts';

const READ_BYTES = 256 * 1024;

/** Reads a file from its start, and leaves it open. */
export async function* chunksOf(file: FileHandle): AsyncGenerator<Uint8Array> {
  const { size } = await file.stat();
  for (let position = 0; position < size; ) {
    const buffer = new Uint8Array(Math.min(READ_BYTES, size - position));
    const { bytesRead } = await file.read(buffer, 0, buffer.length, position);
    if (bytesRead === 0) return;
    position += bytesRead;
    yield buffer.subarray(0, bytesRead);
  }
}

/** Room on disk for what would not fit in memory. It has no name, so not even a kill leaves it behind. */
export class Spool {
  readonly #file: FileHandle;
  size = 0;

  private constructor(file: FileHandle) {
    this.#file = file;
  }

  static async in(folder: string): Promise<Spool> {
    const path = join(folder, `${randomUUID()}.spool`);
    const file = await open(path, 'wx+', 0o600);
    await rm(path);
    return new Spool(file);
  }

  async append(chunks: Chunks): Promise<void> {
    for await (const chunk of chunks) {
      for (let at = 0; at < chunk.length; ) {
        const { bytesWritten } = await this.#file.write(chunk, at, chunk.length - at, this.size);
        at += bytesWritten;
        this.size += bytesWritten;
      }
    }
  }

  read(): AsyncGenerator<Uint8Array> {
    return chunksOf(this.#file);
  }

  async clear(): Promise<void> {
    await this.#file.truncate(0);
    this.size = 0;
  }

  close(): Promise<void> {
    return this.#file.close();
  }
}

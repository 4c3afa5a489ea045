import { pipeline, Readable, type Transform } from 'node:stream';
import type { Chunks } from './tar.ts';

/** Passes chunks through one of zlib's streams. A failure or an early end on either side reaches the other. */
export function through(zlib: Transform, source: AsyncIterable<Uint8Array>): AsyncIterable<Uint8Array> {
  pipeline(Readable.from(source, { objectMode: false }), zlib, () => {});
  return zlib;
}

/** Takes a chunk only when the reader wants one. */
export function webStreamOf(chunks: Chunks): ReadableStream<Uint8Array> {
  const source = Symbol.asyncIterator in chunks ? chunks[Symbol.asyncIterator]() : chunks[Symbol.iterator]();
  return new ReadableStream({
    async pull(controller) {
      const next = await source.next();
      if (next.done) controller.close();
      else controller.enqueue(next.value);
    },
    async cancel() {
      await source.return?.();
    },
  });
}

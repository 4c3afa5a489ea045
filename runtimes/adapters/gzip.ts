import { once } from 'node:events';
import { promisify } from 'node:util';
import { constants, createGzip, gzip } from 'node:zlib';
import type { Compressor } from '../../lib/platform/compressor.ts';

// Each chunk of output costs a trip to the thread pool.
const QUICK = { level: constants.Z_BEST_SPEED, chunkSize: 128 * 1024 };

const gzipWhole = promisify(gzip);

/** An empty chunk makes no output, and a stream that gives none is not pulled again. */
async function nextBytes(reader: ReadableStreamDefaultReader<Uint8Array>): ReturnType<typeof reader.read> {
  for (;;) {
    const next = await reader.read();
    if (next.done || next.value.length > 0) return next;
  }
}

/** Written by hand because Node's own adapters read thousands of chunks ahead of a slow client. */
function gzipStream(content: ReadableStream<Uint8Array>): ReadableStream<Uint8Array> {
  const reader = content.getReader();
  const packer = createGzip({ ...QUICK, flush: constants.Z_SYNC_FLUSH });
  return new ReadableStream({
    start(stream) {
      packer.on('data', (packed) => packer.destroyed || stream.enqueue(packed));
      packer.on('error', (error) => stream.error(error));
    },
    async pull(stream) {
      const { done, value } = await nextBytes(reader).catch((error) => {
        packer.destroy();
        throw error;
      });
      if (packer.destroyed) return;
      if (!done) return new Promise((resolve) => packer.write(value, () => resolve()));
      await once(packer.end(), 'end');
      stream.close();
    },
    cancel(reason) {
      packer.destroy();
      return reader.cancel(reason);
    },
  });
}

/** Compresses off the event loop, at the quickest level. */
export const nativeCompressor: Compressor = { gzip: (content) => gzipWhole(content, QUICK), gzipStream };

/** The web API cannot choose a gzip level, so a host may supply a faster compressor. */
export interface Compressor {
  gzip(content: string | Uint8Array<ArrayBuffer>): Promise<Uint8Array<ArrayBuffer>>;
  /** Reads `content` as the result is read, and fails if `content` does. */
  gzipStream(content: ReadableStream<Uint8Array>): ReadableStream<Uint8Array>;
}

export const portableCompressor: Compressor = {
  async gzip(content) {
    const packed = new Blob([content]).stream().pipeThrough(new CompressionStream('gzip'));
    return new Uint8Array(await new Response(packed).arrayBuffer());
  },
  gzipStream: (content) =>
    (content as ReadableStream<Uint8Array<ArrayBuffer>>).pipeThrough(new CompressionStream('gzip')),
};

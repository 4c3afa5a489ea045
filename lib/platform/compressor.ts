/** Makes gzip. A host can offer a quicker level than the web API, which has no choice of level. */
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

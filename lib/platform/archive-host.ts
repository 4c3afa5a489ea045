export type Chunks = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

/**
 * What reading and writing an archive needs from the host. The web APIs fall short: Node's compression
 * streams read thousands of chunks ahead, and SHA-256 in JavaScript is ten times slower than native.
 */
export interface ArchiveHost {
  gzip(content: ReadableStream<Uint8Array>): ReadableStream<Uint8Array>;
  gunzip(content: ReadableStream<Uint8Array>): ReadableStream<Uint8Array>;
  sha256(): Hash;
}

export interface Hash {
  update(bytes: Uint8Array): unknown;
  digest(): Uint8Array;
}

/** Holds what would not fit in memory. */
export interface TempFile {
  readonly size: number;
  append(chunks: Chunks): Promise<void>;
  read(start?: number, end?: number): Chunks;
  clear(): Promise<void>;
  close(): Promise<void>;
}

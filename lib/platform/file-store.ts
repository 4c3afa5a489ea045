/** Holds file contents under opaque keys. Names, folders and owners live in the database. */
export interface FileStore {
  /** Resolves once the content is durable. If it rejects, the key holds nothing. */
  put(key: string, content: ReadableStream<Uint8Array>): Promise<void>;
  get(key: string): Promise<ReadableStream<Uint8Array> | undefined>;
  /** Deleting an absent key succeeds. */
  delete(key: string): Promise<void>;
}

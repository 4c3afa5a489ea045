import { Refusal } from '../core/refusal.ts';
import { digest } from '../core/secrets.ts';

/** Holds file contents under opaque keys. Names, folders and owners live in the database. */
export interface FileStore {
  /** Resolves once the content is durable. If it rejects, the key holds all of the content or nothing. */
  put(key: string, content: ReadableStream<Uint8Array>): Promise<void>;
  /** The stream fails, and never just ends, if the content is cut short. */
  get(key: string): Promise<ReadableStream<Uint8Array> | undefined>;
  /** Removes every version, or throws `FileKeptError`. Deleting an absent key succeeds. */
  delete(key: string): Promise<void>;
  /** As `put`, but leaves content that is there. It decides between two databases that claim the store at once. */
  putIfAbsent?(key: string, content: ReadableStream<Uint8Array>): Promise<void>;
  /** Whether any key but `OWNER_KEY` has content. Without it, any database can claim a store that has no owner. */
  holdsFiles?(): Promise<boolean>;
  /** While this gives false, the tracker is not ready. */
  hasRoom?(): Promise<boolean>;
}

/** The store itself failed. The message is logged, and the caller gets 503. */
export class FileStoreError extends Error {
  override readonly name = 'FileStoreError';
}

/** The store works, but will not give this content up, as under Object Lock. */
export class FileKeptError extends FileStoreError {}

/** Records which database the store belongs to. No backup can name this key, because it has a dot. */
export const OWNER_KEY = 'parapet-owner.json';
export const STORED_PATH = /^[\da-f]{2}\/[\da-f]{64}$/;

/**
 * The path of a key's content, on disk or in a bucket. It is a digest, so that no key can escape the folder,
 * or collide with another on a case-insensitive file system.
 */
export function storedPathOf(key: string): string {
  if (key === OWNER_KEY) return key;
  const name = digest(key);
  return `${name.slice(0, 2)}/${name}`;
}

export async function refuseFiles(): Promise<never> {
  throw new Refusal('conflict', 'This host has no file store, so it cannot keep or read files');
}

/** The default for a host that brings none. */
export const noFileStore: FileStore = { put: refuseFiles, get: refuseFiles, delete: refuseFiles };

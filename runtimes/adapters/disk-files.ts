import { type FileHandle, link, open, readdir, rename, rm, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { codeOf, unlessMissing } from '../../lib/core/errors.ts';
import { type FileStore, FileStoreError, STORED_PATH, storedPathOf } from '../../lib/platform/file-store.ts';
import { makePrivateFolder, syncFolder, withSyncedDraft } from '../system/durable.ts';
import { hasRoomIn, sparingRoom } from '../system/room.ts';

const READ_BYTES = 256 * 1024;
const ABANDONED_DRAFT_MS = 24 * 60 * 60 * 1000;

/** For `catch`: makes a failed system call a FileStoreError, and passes on errors of the stream being stored. */
function wrapDiskError(error: unknown): never {
  throw error instanceof Error && 'syscall' in error
    ? new FileStoreError(error.message, { cause: error })
    : error;
}

function streamOf(file: FileHandle): ReadableStream<Uint8Array> {
  return new ReadableStream({
    async pull(controller) {
      const buffer = new Uint8Array(READ_BYTES);
      const { bytesRead } = await file.read(buffer, 0, READ_BYTES, null).catch(async (error) => {
        await file.close();
        return wrapDiskError(error);
      });
      if (bytesRead > 0) return controller.enqueue(buffer.subarray(0, bytesRead));
      await file.close();
      controller.close();
    },
    cancel: () => file.close(),
  });
}

/** Unlike a rename, a link never replaces. Some file systems have none. */
async function linkIfAbsent(draft: string, path: string): Promise<void> {
  await link(draft, path).catch(async (error) => {
    if (codeOf(error) !== 'EEXIST' && !(await stat(path).catch(unlessMissing))) await rename(draft, path);
  });
}

async function namesIn(folder: string): Promise<string[]> {
  return (await readdir(folder).catch(unlessMissing).catch(wrapDiskError)) ?? [];
}

/** Keeps files under a folder, which is made when the first one arrives. */
export class DiskFiles implements FileStore {
  readonly #root: string;
  readonly #drafts: string;

  constructor(root: string) {
    this.#root = root;
    this.#drafts = join(root, 'drafts');
  }

  #pathOf(key: string): string {
    return join(this.#root, storedPathOf(key));
  }

  put(key: string, content: ReadableStream<Uint8Array>): Promise<void> {
    return this.#write(key, content).catch(wrapDiskError);
  }

  putIfAbsent(key: string, content: ReadableStream<Uint8Array>): Promise<void> {
    return this.#write(key, content, linkIfAbsent).catch(wrapDiskError);
  }

  async #write(
    key: string,
    content: ReadableStream<Uint8Array>,
    publish: typeof linkIfAbsent = rename,
  ): Promise<void> {
    const path = this.#pathOf(key);
    await makePrivateFolder(this.#drafts);
    await makePrivateFolder(dirname(path));
    await withSyncedDraft(this.#drafts, content, (draft) => publish(draft, path), sparingRoom(this.#root));
    await syncFolder(dirname(path)).catch(async (error) => {
      await this.delete(key);
      throw error;
    });
  }

  async get(key: string): Promise<ReadableStream<Uint8Array> | undefined> {
    const file = await open(this.#pathOf(key), 'r').catch(unlessMissing).catch(wrapDiskError);
    return file && streamOf(file);
  }

  delete(key: string): Promise<void> {
    return rm(this.#pathOf(key), { force: true });
  }

  async holdsFiles(): Promise<boolean> {
    for (const folder of await namesIn(this.#root)) {
      if (!/^[\da-f]{2}$/.test(folder)) continue;
      const names = await namesIn(join(this.#root, folder));
      if (names.some((name) => STORED_PATH.test(`${folder}/${name}`))) return true;
    }
    return false;
  }

  hasRoom(): Promise<boolean> {
    return hasRoomIn(this.#root);
  }

  /** Removes what a killed server left half written. */
  async removeAbandonedDrafts(olderThanMs = ABANDONED_DRAFT_MS): Promise<void> {
    for (const name of await namesIn(this.#drafts)) {
      const path = join(this.#drafts, name);
      const draft = await stat(path).catch(unlessMissing);
      if (draft && Date.now() - draft.mtimeMs >= olderThanMs) await rm(path, { force: true });
    }
  }
}

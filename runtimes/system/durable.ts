import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, open, rm } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import process from 'node:process';

/** Makes a folder's list of names survive a power cut. Windows has no such call, and needs none. */
export async function syncFolder(path: string): Promise<void> {
  if (process.platform === 'win32') return;
  const folder = await open(path, 'r');
  await folder.sync().finally(() => folder.close());
}

/** Makes a folder and its parents, that only their owner can open. */
export async function makePrivateFolder(path: string): Promise<void> {
  const parent = dirname(resolve(path));
  if (!existsSync(parent) && parent !== resolve(path)) await makePrivateFolder(parent);
  if (existsSync(path)) return;
  await mkdir(path, { recursive: true, mode: 0o700 });
  await syncFolder(parent);
}

/** Writes and syncs an owner-only file in `folder`, for `publish` to give it its real name. */
export async function withSyncedDraft(
  folder: string,
  content: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
  publish: (draft: string) => Promise<void>,
  beforeWrite?: (bytes: number) => Promise<void>,
): Promise<void> {
  const draft = join(folder, `${randomUUID()}.draft`);
  const file = await open(draft, 'wx', 0o600);
  try {
    try {
      for await (const chunk of content) {
        await beforeWrite?.(chunk.length);
        for (let at = 0; at < chunk.length; ) at += (await file.write(chunk.subarray(at))).bytesWritten;
      }
      await file.sync();
    } finally {
      await file.close();
    }
    await publish(draft);
  } finally {
    await rm(draft, { force: true });
  }
}

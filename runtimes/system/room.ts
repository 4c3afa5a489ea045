import { statfs } from 'node:fs/promises';

/** With less, a disk counts as full. The rest is for two files of the embedded database's log. */
export const MIN_FREE_BYTES = 32 * 1024 * 1024;
const CHECK_EVERY_BYTES = 1024 * 1024;

/** A folder that is not there yet, or whose file system states no size, counts as having room. */
export async function hasRoomIn(folder: string): Promise<boolean> {
  const disk = await statfs(folder).catch(() => undefined);
  return !disk?.blocks || disk.bavail * disk.bsize >= MIN_FREE_BYTES;
}

/** Call the result with the length of each write to a file in `folder`. It throws once a long file has filled the disk. */
export function sparingRoom(folder: string): (bytes: number) => Promise<void> {
  let unchecked = 0;
  return async (bytes) => {
    unchecked += bytes;
    if (unchecked < CHECK_EVERY_BYTES) return;
    unchecked = 0;
    if (!(await hasRoomIn(folder)))
      throw Object.assign(new Error(`no space left in ${folder}`), { code: 'ENOSPC', syscall: 'write' });
  };
}

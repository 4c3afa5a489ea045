import { statfs } from 'node:fs/promises';

/** With less, a disk counts as full. The rest is for two files of the embedded database's log. */
export const MIN_FREE_BYTES = 32 * 1024 * 1024;

/** A folder that is not there yet, or whose file system states no size, counts as having room. */
export async function hasRoomIn(folder: string): Promise<boolean> {
  const disk = await statfs(folder).catch(() => undefined);
  return !disk?.blocks || disk.bavail * disk.bsize >= MIN_FREE_BYTES;
}

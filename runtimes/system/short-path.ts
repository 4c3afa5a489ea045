import { mkdtemp, rmdir, symlink, unlink } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { unlessMissing } from '../../lib/core/errors.ts';

// A socket's path holds 103 bytes on macOS and 107 on Linux. This leaves 20 for its name.
const MAX_FOLDER_BYTES = 82;

function isShort(folder: string): boolean {
  return new TextEncoder().encode(folder).length <= MAX_FOLDER_BYTES;
}

/** Gives `use` a path to `folder` short enough to bind or reach a socket in it. The socket outlives the path. */
export async function withShortPath<Result>(
  folder: string,
  use: (path: string) => Promise<Result>,
): Promise<Result> {
  const target = resolve(folder);
  if (isShort(target)) return use(target);

  const temporary = isShort(join(tmpdir(), 'parapet-XXXXXX', 'to')) ? tmpdir() : '/tmp';
  const holder = await mkdtemp(join(temporary, 'parapet-'));
  const alias = join(holder, 'to');
  try {
    await symlink(target, alias);
    return await use(alias);
  } finally {
    await unlink(alias).catch(unlessMissing);
    await rmdir(holder);
  }
}

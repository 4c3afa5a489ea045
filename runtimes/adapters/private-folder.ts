import { lstat, mkdir, mkdtemp, readdir, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import process from 'node:process';
import { codeOf } from '../../lib/core/errors.ts';

/** The number is the server's process id. */
const FOLDER_NAME = /^parapet-(?:scan|pdf)-(\d+)-\w{6}$/;

/** Lends `work` a private folder that holds these files, by relative path. */
export async function inPrivateFolder<Result>(
  purpose: 'scan' | 'pdf',
  files: Record<string, string | Uint8Array>,
  work: (folder: string) => Promise<Result>,
): Promise<Result> {
  const folder = await mkdtemp(join(tmpdir(), `parapet-${purpose}-${process.pid}-`));
  try {
    for (const [name, content] of Object.entries(files)) {
      await mkdir(dirname(join(folder, name)), { recursive: true });
      await writeFile(join(folder, name), content);
    }
    return await work(folder);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

function hasEnded(pid: number): boolean {
  try {
    // In a container, each run of the server has the same id.
    return pid === process.pid || !process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === 'ESRCH';
  }
}

/** For the server's start: removes the folders of a server that was killed together with its watchdogs. */
export async function removeLeftFolders(): Promise<void> {
  for (const name of await readdir(tmpdir()).catch(() => [])) {
    const pid = FOLDER_NAME.exec(name)?.[1];
    if (!pid || !hasEnded(Number(pid))) continue;
    const folder = join(tmpdir(), name);
    const found = await lstat(folder).catch(() => undefined);
    if (found?.isDirectory() && found.uid === (process.getuid?.() ?? found.uid))
      await rm(folder, { recursive: true, force: true }).catch(() => {});
  }
}

import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, statfsSync, writeFileSync } from 'node:fs';
import { onTestFinished } from 'vitest';

/** It takes root, outside most containers. */
export const canMount = spawnSync('unshare', ['--mount', 'true']).status === 0;

export type SmallDisk = Awaited<ReturnType<typeof smallDisk>>;

/** A file system in memory, for one test. Only programs that run `under` it see it at `folder`. */
export async function smallDisk(megabytes: number) {
  // Not a scratch folder, which PostgreSQL's user could not enter.
  const folder = mkdtempSync('/tmp/parapet-disk-');
  const script = `mount -t tmpfs -o size=${megabytes}m tmpfs ${folder} && echo mounted && exec cat`;
  const holder = spawn('unshare', ['--mount', 'sh', '-c', script]);
  const ended = once(holder, 'close');
  onTestFinished(async () => {
    holder.stdin.end();
    await ended;
    rmSync(folder, { recursive: true });
  });
  await Promise.race([
    once(holder.stdout, 'data'),
    ended.then(() => Promise.reject(new Error('cannot mount'))),
  ]);
  const fromOutside = `/proc/${holder.pid}/root${folder}`;
  return {
    folder,
    fromOutside,
    under: ['nsenter', '--target', String(holder.pid), '--mount'],
    fill(leaveBytes = 0) {
      const { bavail, bsize, blocks } = statfsSync(fromOutside);
      if (blocks * bsize !== megabytes * 2 ** 20) throw new Error('this is not the small disk');
      writeFileSync(`${fromOutside}/filler`, Buffer.alloc(bavail * bsize - leaveBytes), { flag: 'a' });
    },
    makeRoom: () => rmSync(`${fromOutside}/filler`),
  };
}

import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { readdir, realpath, rm } from 'node:fs/promises';
import { connect, createServer, type Server } from 'node:net';
import { join } from 'node:path';
import process from 'node:process';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf, explain } from '../../lib/core/errors.ts';
import { digest } from '../../lib/core/secrets.ts';
import { makePrivateFolder } from './durable.ts';
import { withShortPath } from './short-path.ts';

const ATTEMPTS = 5;
const MAX_RETRY_MS = 150;

type Unlock = () => Promise<void>;

async function listenAt(path: string): Promise<Server> {
  const server = createServer((probe) => probe.destroy());
  await once(server.listen(path), 'listening');
  return server;
}

/** Whether a process listens on this socket. Any error but a refused or missing socket counts as yes. */
export async function isAlive(path: string): Promise<boolean> {
  const probe = connect(path);
  try {
    await once(probe, 'connect');
    return true;
  } catch (error) {
    return !['ECONNREFUSED', 'ENOENT', 'ENOTSOCK'].includes(codeOf(error));
  } finally {
    probe.destroy();
  }
}

async function isHeldByAnother(folder: string, ownName: string): Promise<boolean> {
  for (const name of await readdir(folder)) {
    if (name === ownName) continue;
    if (await isAlive(join(folder, name))) return true;
    await rm(join(folder, name), { force: true });
  }
  return false;
}

/** Each process creates its socket before it checks for others, so of any two at least one sees the other. */
async function trySocket(dataDir: string): Promise<Unlock | undefined> {
  const folder = join(dataDir, 'lock');
  const name = randomBytes(8).toString('hex');
  await makePrivateFolder(folder);
  return withShortPath(folder, async (shortFolder) => {
    const server = await listenAt(join(shortFolder, name));
    const unlock = async (): Promise<void> => {
      server.close();
      await rm(join(folder, name), { force: true });
    };
    // A process that checked between our bind and our listen took our socket for a stale one, and removed it.
    if (!(await isHeldByAnother(shortFolder, name)) && existsSync(join(folder, name))) return unlock;
    await unlock();
    return undefined;
  });
}

/** Windows lets one process at a time own a pipe's name. */
async function tryPipe(dataDir: string): Promise<Unlock | undefined> {
  try {
    const server = await listenAt(`\\\\.\\pipe\\parapet-${digest((await realpath(dataDir)).toLowerCase())}`);
    return async () => void server.close();
  } catch (error) {
    if (codeOf(error) === 'EADDRINUSE') return undefined;
    throw error;
  }
}

/**
 * Takes the data directory for this process. The lock is a listening socket: the kernel frees it however
 * the process ends, and unlike a process id it means the same in every container.
 */
export async function lockDataDir(dataDir: string): Promise<Unlock> {
  const tryLock = process.platform === 'win32' ? tryPipe : trySocket;
  for (let attempt = 1; attempt <= ATTEMPTS; attempt++) {
    const unlock = await tryLock(dataDir).catch(explain(`cannot lock the data directory ${dataDir}`));
    if (unlock) return unlock;
    // Two that start together may both have backed off.
    await sleep(Math.random() * MAX_RETRY_MS);
  }
  throw new Error(
    `the data directory ${dataDir} is in use by another process; stop it, or choose another --data-dir`,
  );
}

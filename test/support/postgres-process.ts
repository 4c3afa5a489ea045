import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { vi } from 'vitest';
import { queryPostgres } from './databases.ts';
import type { SmallDisk } from './small-disk.ts';

const VERSIONS = '/usr/lib/postgresql';
const isRoot = process.getuid() === 0;

/** Arguments for `setpriv`: PostgreSQL refuses to run as root, and must not outlive a killed test. */
function command(program: string, args: string[]) {
  const newest = Math.max(...readdirSync(VERSIONS).map(Number));
  const user = isRoot ? ['--reuid=postgres', '--regid=postgres', '--clear-groups'] : [];
  return [...user, '--pdeathsig=QUIT', `${VERSIONS}/${newest}/bin/${program}`, ...args];
}

async function freePort() {
  const listener = createServer().listen(0, '127.0.0.1');
  await once(listener, 'listening');
  const { port } = listener.address();
  await once(listener.close(), 'close');
  return port;
}

/** Debian's PostgreSQL in a process of the test's own, with fsync on, so that it can be crashed. */
export async function startPostgres(disk?: SmallDisk) {
  // Not a scratch folder, which its user could not enter.
  const home = mkdtempSync('/tmp/parapet-postgres-');
  if (isRoot) execFileSync('chown', ['postgres', home]);
  const data = join(disk?.folder ?? home, 'data');
  const [launcher, ...before] = [...(disk?.under ?? []), 'setpriv'];
  const init = `-D ${data} -U postgres --auth=trust --encoding=UTF8 --locale=C.UTF-8 -N`;
  execFileSync(launcher, [...before, ...command('initdb', init.split(' '))], { cwd: home });
  const port = await freePort();
  const options = `-D ${data} -p ${port} -k ${home} -c listen_addresses=127.0.0.1 -c fsync=on`.split(' ');
  const urlFor = (user = 'postgres') => `postgres://${user}@127.0.0.1:${port}/postgres`;
  const query = (text: string) => queryPostgres(urlFor(), text);
  let log = '';
  let quit = async () => {};

  async function start() {
    const child = spawn(launcher, [...before, ...command('postgres', options)], { cwd: home });
    child.stderr.on('data', (chunk) => (log += chunk));
    const closed = once(child, 'close');
    quit = async () => {
      child.kill('SIGQUIT');
      await closed;
    };
    await Promise.race([
      vi.waitFor(() => query('select 1'), { timeout: 120_000, interval: 100 }),
      closed.then(() => Promise.reject(new Error(`PostgreSQL ended:\n${log}`))),
    ]);
  }

  await start();
  return {
    home,
    port,
    urlFor,
    query,
    log: () => log,
    start,
    /** The immediate mode of `pg_ctl stop`: no checkpoint, so the next start recovers from the log. */
    crash: () => quit(),
    async stop() {
      await quit();
      rmSync(home, { recursive: true, force: true });
    },
  };
}

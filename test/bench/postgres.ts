import { execFileSync } from 'node:child_process';
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';

const DEBIAN_VERSIONS = '/usr/lib/postgresql';

function findPrograms() {
  const versions = existsSync(DEBIAN_VERSIONS)
    ? readdirSync(DEBIAN_VERSIONS).sort((a, b) => Number(b) - Number(a))
    : [];
  const folder = [
    ...versions.map((version) => join(DEBIAN_VERSIONS, version, 'bin')),
    ...(process.env.PATH ?? '').split(delimiter),
  ].find((candidate) => existsSync(join(candidate, 'initdb')));
  if (!folder)
    throw new Error('initdb was not found. Install PostgreSQL, or name a server in TEST_DATABASE_URL');
  return folder;
}

/** PostgreSQL refuses to run as root. */
function unprivilegedUser() {
  if (process.getuid?.() !== 0) return undefined;
  const id = (flag: string) => Number(execFileSync('id', [flag, 'nobody']));
  return { uid: id('-u'), gid: id('-g') };
}

function freePort() {
  return new Promise<number>((resolve) => {
    const probe = createServer().listen(0, '127.0.0.1', () => {
      const { port } = probe.address() as AddressInfo;
      probe.close(() => resolve(port));
    });
  });
}

/** Starts a PostgreSQL with default settings that is removed when this process exits. Gives its URL. */
export async function startThrowawayPostgres() {
  const programs = findPrograms();
  const user = unprivilegedUser();
  const port = await freePort();
  const folder = mkdtempSync(join(tmpdir(), 'parapet-postgres-'));
  if (user) chownSync(folder, user.uid, user.gid);
  const run = (program: string, ...args: string[]) =>
    execFileSync(join(programs, program), ['-D', folder, ...args], { ...user, cwd: folder, stdio: 'pipe' });

  process.on('exit', () => {
    if (existsSync(join(folder, 'postmaster.pid'))) run('pg_ctl', 'stop', '-m', 'immediate');
    rmSync(folder, { recursive: true });
  });
  run('initdb', '-U', 'postgres', '--auth=trust', '--encoding=UTF8', '--no-locale', '--no-sync');
  run('pg_ctl', 'start', '-w', '-l', 'server.log', '-o', `-h 127.0.0.1 -p ${port} -k ''`);
  return `postgres://postgres@127.0.0.1:${port}/postgres`;
}

import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { buildFolder, projectRoot, scratchFolder } from '../../support/paths.ts';
import { startServer, type TestServer } from '../../support/server.ts';

const program = `floor-${process.pid}`;

/** It lies in the build for the length of the run, because it needs PGlite's worker beside it. */
export function buildFloor() {
  const outfile = join(buildFolder, `${program}.js`);
  process.on('exit', () => rmSync(outfile, { force: true }));
  const entryPoints = [join(projectRoot, 'test/bench/floor/main.ts')];
  buildSync({ entryPoints, outfile, bundle: true, packages: 'external', platform: 'node', format: 'esm' });
}

/** Starts the floor on the server's tables or, since only one process can open PGlite, on a copy. */
export async function startFloor(server: TestServer, runtime: string) {
  const options = { program, runtime, optimise: true };
  if (server.databaseUrl) return startServer({ ...options, databaseUrl: server.databaseUrl });
  const dataDir = scratchFolder();
  await server.kill('SIGTERM');
  cpSync(join(server.dataDir, 'database'), join(dataDir, 'database'), { recursive: true });
  await server.restart();
  return startServer({ ...options, dataDir, embedded: true });
}

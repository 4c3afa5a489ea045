import { existsSync, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const projectRoot = fileURLToPath(new URL('../..', import.meta.url));

/** Not `dist`, so that a test run leaves alone a server that `npm start` is running. */
export const buildFolder = join(projectRoot, '.test-build');

/** A new empty folder, removed when the run ends. */
export function scratchFolder(): string {
  return mkdtempSync(join(process.env.TEST_SCRATCH ?? tmpdir(), 'parapet-'));
}

/** The path of real data that is kept outside the repository. For wide tests, which fail without it. */
export function sharedData(...path: string[]): string {
  const found = join(process.env.TEST_SHARED_DATA || join(projectRoot, '../shared/data'), ...path);
  if (!existsSync(found)) throw new Error(`${found} is missing; TEST_SHARED_DATA names the data folder`);
  return found;
}

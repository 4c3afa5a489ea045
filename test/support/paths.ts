import { mkdtempSync } from 'node:fs';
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

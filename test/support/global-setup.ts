import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { build } from 'tsup';
import programs from '../../tsup.config.ts';
import { dropRunDatabases } from './databases.ts';
import { buildFolder } from './paths.ts';

async function buildPrograms() {
  const [packaged, standalone] = programs;
  const entry = { ...packaged.entry, 'parapet-warm-host': 'test/support/warm-host-main.ts' };
  for (const options of [{ ...packaged, entry }, standalone])
    await build({ ...options, config: false, silent: true, outDir: buildFolder });
}

/** Builds the programs, unless TEST_KEEP_BUILD says that they are current, and gives the run a scratch folder. */
export default async function setup() {
  if (!process.env.TEST_KEEP_BUILD) await buildPrograms();
  const scratch = mkdtempSync(join(tmpdir(), 'parapet-test-'));
  process.env.TEST_SCRATCH = scratch;
  process.env.TEST_DATABASE_PREFIX = `parapet_test_${process.pid}_`;
  return async () => {
    rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
    if (process.env.TEST_DATABASE_URL) await dropRunDatabases(process.env.TEST_DATABASE_URL);
  };
}

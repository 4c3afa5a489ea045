import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { build } from 'tsup';
import programs from '../../tsup.config.ts';
import { buildFolder } from './paths.ts';

async function buildPrograms() {
  const [packaged, standalone] = programs;
  const entry = { ...packaged.entry, 'warm-host': 'test/support/warm-host-main.ts' };
  rmSync(buildFolder, { recursive: true, force: true });
  for (const options of [{ ...packaged, entry }, standalone])
    await build({ ...options, config: false, silent: true, outDir: buildFolder });
}

/** Builds the programs, unless TEST_KEEP_BUILD says that they are current, and gives the run a scratch folder. */
export default async function setup() {
  if (!process.env.TEST_KEEP_BUILD) await buildPrograms();
  const scratch = mkdtempSync(join(tmpdir(), 'parapet-test-'));
  process.env.TEST_SCRATCH = scratch;
  return () => rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
}

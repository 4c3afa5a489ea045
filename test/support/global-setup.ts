import { mkdtempSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { build } from 'tsup';
import programs from '../../tsup.config.ts';
import { dropRunDatabases } from './databases.ts';
import { buildFolder } from './paths.ts';
import { skippedForLackOfData } from './public-data.ts';

async function buildPrograms() {
  const [packaged, standalone] = programs;
  const entry = { ...packaged.entry, 'parapet-warm-host': 'test/support/warm-host-main.ts' };
  for (const options of [{ ...packaged, entry }, standalone])
    await build({ ...options, config: false, silent: true, outDir: buildFolder });
}

function listSkipped() {
  const files = skippedForLackOfData();
  if (files.length === 0) return;
  console.log('Skipped for lack of the public data, whose sources test/wide/README.md gives:');
  for (const file of files) console.log(`  ${file}`);
}

/** Builds the programs, unless TEST_KEEP_BUILD says that they are current, and gives the run a scratch folder. */
export default async function setup(project?) {
  if (!process.env.TEST_KEEP_BUILD) await buildPrograms();
  const scratch = mkdtempSync(join(tmpdir(), 'parapet-test-'));
  process.env.TEST_SCRATCH = scratch;
  process.env.TEST_DATABASE_PREFIX = `parapet_test_${process.pid}_`;
  return async () => {
    if (project?.vitest.projects.some(({ name }) => name === 'wide')) listSkipped();
    // Not `rmSync`: this can take many seconds, in which vitest must be able to see its last worker end.
    await rm(scratch, { recursive: true, force: true, maxRetries: 3 });
    if (process.env.TEST_DATABASE_URL) await dropRunDatabases(process.env.TEST_DATABASE_URL);
  };
}

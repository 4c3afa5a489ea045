import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { build } from 'tsup';

/** Builds the programs once, and gives the run a scratch folder. */
export default async function setup() {
  await build({ silent: true });
  const scratch = mkdtempSync(join(tmpdir(), 'parapet-test-'));
  process.env.TEST_SCRATCH = scratch;
  return () => rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
}

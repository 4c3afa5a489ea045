import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { projectRoot } from './paths.ts';

const beside = join(projectRoot, '../shared');
const folder = process.env.TEST_SHARED_DATA || join(beside, 'data');

/** The path of public data, which is kept outside the repository. */
export function sharedData(...path: string[]): string {
  const found = join(folder, ...path);
  if (!existsSync(found))
    throw new Error(`${found} is missing; test/wide/README.md says where it comes from`);
  return found;
}

/** The test files that cannot run here. None where the data is expected, so that its loss is a failure. */
export function skippedForLackOfData(): string[] {
  const isExpected = process.env.TEST_SHARED_DATA || (process.env.CI === 'true' && existsSync(beside));
  if (isExpected || existsSync(folder)) return [];
  return readdirSync(join(projectRoot, 'test/wide'), { recursive: true })
    .map((name) => `test/wide/${name}`)
    .filter((file) => file.endsWith('.test.ts'))
    .filter((file) => /sharedData\(|opentaxii-fixture/.test(readFileSync(join(projectRoot, file), 'utf8')));
}

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sharedData } from '../../support/public-data.ts';
import { useServer } from '../../support/server.ts';
import { setUpOwner } from '../../support/tracker.ts';
import { expectUndoEqualsLeavingOut } from '../../support/undo-property.ts';

const TOOLS = [
  'burp',
  'httpx',
  'masscan',
  'naabu',
  'nessus',
  'nmap',
  'nuclei',
  'openvas',
  'subfinder',
  'zap',
];
const BARE_LISTS_AND_REFUSED = /\.txt$|^refuse-/;

const server = useServer();

test('real reports, with some undone in any order, equal importing only the others', async () => {
  const reports = {};
  for (const tool of TOOLS) {
    const folder = sharedData(`scanners/${tool}`);
    for (const name of readdirSync(folder).filter((each) => !BARE_LISTS_AND_REFUSED.test(each)))
      reports[`${tool}/${name}`] = readFileSync(join(folder, name));
  }
  expect(Object.keys(reports).length).toBeGreaterThan(30);
  await expectUndoEqualsLeavingOut(await setUpOwner(server), reports, { seed: 13, numRuns: 40 });
});

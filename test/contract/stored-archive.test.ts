import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { FORMAT_VERSION } from '../../lib/tracker/archive/format.ts';
import { tableNames, tables } from '../../lib/tracker/archive/tables/index.ts';
import { entriesOf } from '../backup/archives.ts';
import { projectRoot } from '../support/paths.ts';
import { useServer } from '../support/server.ts';
import { setUpOwner } from '../support/tracker.ts';
import { workIn } from '../support/triage.ts';
import { exported } from '../tracker/archive/engagement.ts';

// Each file is one version of the format, and never changes once released. To record a new one:
//   RECORD_ARCHIVE=test/contract/fixtures/archives/2.tar.gz npm test -- test/tracker/archive/round-trip
const fixture = (version) => join(projectRoot, `test/contract/fixtures/archives/${version}.tar.gz`);
const server = useServer();
let owner: Awaited<ReturnType<typeof setUpOwner>>;
beforeAll(async () => {
  owner = await setUpOwner(server);
});

const manifestOf = (entries) => JSON.parse(entries[0][1]);

test.each(Array.from({ length: FORMAT_VERSION }, (_, at) => at + 1))(
  'format %i imports whole',
  async (version) => {
    const work = workIn(owner, await owner.post('/pentests/import', readFileSync(fixture(version))));
    const { audit_log, ...counts } = manifestOf(await entriesOf(fixture(version))).tables;
    const again = manifestOf((await exported(owner, work.path)).entries);
    expect(again.tables).toMatchObject({ ...counts, audit_log: audit_log + 1 });
    expect(await work.deliverables()).toMatch(/KEPT-001.*Likelihood High.*session=0123456789abcdef/);
  },
);

test('the columns that are written are those of the latest recorded format', async () => {
  const entries = await entriesOf(fixture(FORMAT_VERSION));
  for (const name of tableNames) {
    const rows = entries.find(([entry]) => entry.startsWith(`rows/${name}.`))?.[1] ?? '{}';
    const recorded = Object.keys(JSON.parse(String(rows).split('\n')[0]));
    expect(Object.keys(tables[name].row.shape).sort(), name).toEqual(recorded.sort());
  }
});

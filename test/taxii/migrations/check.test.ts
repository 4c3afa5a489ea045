import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { copyEmptyDatabase, queryEmbedded, queryPostgres } from '../../support/databases.ts';
import { databaseWith, hasPostgres } from '../../support/own-postgres.ts';
import { runProgram, scratchFolder } from '../../support/server.ts';
import { stix } from '../client.ts';
import { definition, foreignRow, marked, ownTlp, TLP1, TLP2 } from '../tlp/markings.ts';
import { COLLECTION, ROOT, SHAPES } from './shapes.ts';

async function prepare(seedSql: string) {
  const dataDir = scratchFolder();
  const url = hasPostgres ? await databaseWith() : undefined;
  const query = (text: string) => (url ? queryPostgres(url, text) : queryEmbedded(dataDir, text));
  if (!url) await copyEmptyDatabase(dataDir);
  await query(seedSql);
  const place = url ? ['--database-url', url] : ['--data-dir', dataDir, '--only', 'taxii'];
  const migrate = (...flags: string[]) =>
    runProgram(['migrate', ...flags, ...place], { program: url && 'taxii-server' });
  return { query, migrate };
}

test('names what will differ in this database, and changes nothing', async () => {
  const { query, migrate } = await prepare(`${SHAPES['OpenTAXII 0.9.3']}
    insert into services values
      ('odd', 'relay', '{}'), ('taken', 'poll', '{"address": "/taxii2/x", "authentication_required": true}'),
      ('twin', 'poll', '{"address": "/out/", "authentication_required": false, "max_result_count": 5}');
    update data_collections set available = false;
    update content_blocks set timestamp_label = null;
    insert into accounts values (default, 'ancient', 'sha1$salt$00', false, '{"${COLLECTION}": "modify"}');
    update opentaxii_api_root set "default" = true;
    insert into opentaxii_api_root values ('${COLLECTION}', true, 'Old root!', null, false);
    update opentaxii_stixobject set version = version - interval '5 hours', date_added = null;`);
  const { code, stdout } = await migrate('--check');
  expect(code).toBe(0);
  for (const line of [
    /Pending steps:.*OpenTAXII's tables.*index parapet_stixobject_by_date/s,
    /now need credentials.*: "in", "out"\n/,
    /Open services.*: "twin"\n/,
    /unknown type.*: "odd"\n/,
    /keeps for itself.*: "taken"\n/,
    /same path.*: "twin"\n/,
    /max_result_count.*: "twin"\n/,
    /TAXII 1.0 message now reaches only.*: "in"\n/,
    /Unavailable.*: "feed"\n/,
    /NULL for timestamp_label.*: 1\n/,
    /cannot be verified.*: "ancient"\n/,
    /"modify".*: "ancient"\n/,
    new RegExp(`no slug.*: "${COLLECTION}"\n`),
    new RegExp(`be the default.*: "${COLLECTION}"\n`),
    /not on UTC.*sample of 1: 1\n/,
    /NULL for date_added.*: 1\n/,
  ]) {
    expect(stdout).toMatch(line);
  }
  expect(await query(`select relname from pg_class where relname like 'parapet%'`)).toEqual([]);
});

test('counts the marked objects of public collections, before migrating and after', async () => {
  const [amber, white, red] = [ownTlp('amber'), ownTlp('white'), marked(TLP1.red)];
  const copyright = definition({ definition_type: 'statement', definition: { statement: 'Ours' } });
  const counted = [
    red,
    marked(amber.id),
    marked(ownTlp('white').id),
    stix('tool', { granular_markings: [{ marking_ref: TLP2.green, selectors: ['name'] }] }),
  ];
  const others = [{ ...red, modified: '2021-01-01T00:00:00Z' }, marked(TLP1.clear, white.id, copyright.id)];
  const rows = [...counted, ...others, amber, white, copyright].map((each) => foreignRow(COLLECTION, each));
  const { migrate } = await prepare(`${SHAPES['OpenTAXII 0.9.3']} ${rows.join('')}
    update opentaxii_collection set is_public = true;
    insert into opentaxii_collection values ('${ROOT}', '${ROOT}', 'Private', null, null, false, false);
    ${foreignRow(ROOT, red)}`);
  const lines = async () => (await migrate('--check')).stdout.match(/above TLP:CLEAR.*/g);
  const expected = [expect.stringMatching(/public collection "Old".*anyone can read.*: 4$/)];
  expect(await lines()).toEqual(expected);
  await migrate();
  expect(await lines()).toEqual(expected);
});

test('an empty database lacks accounts, and a migrated one lacks no step', async () => {
  const { migrate } = await prepare('select 1');
  expect((await migrate('--check')).stdout).toMatch(/OpenTAXII:\n {2}- There are no accounts.*\n$/);
  await migrate();
  expect((await migrate('--check')).stdout).toContain('Pending steps:\n  - none\n');
});

test('no embedded database is made just to be checked', async () => {
  const cwd = scratchFolder();
  const { code, stderr } = await runProgram(['migrate', '--check'], { cwd });
  expect([code, stderr]).toEqual([1, expect.stringContaining('no database to check')]);
  expect(existsSync(join(cwd, 'parapet-data'))).toBe(false);
});

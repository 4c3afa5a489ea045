import { expect, test } from 'vitest';
import { applyMigrations } from '../../lib/db/migrate.ts';
import { taxiiSchema } from '../../lib/taxii/migrations/schema.ts';
import { trackerSchema } from '../../lib/tracker/migrations/index.ts';
import { withEmbedded, withPostgres } from '../support/databases.ts';
import { runProgram } from '../support/server.ts';
import { backUp, emptyPlace, flagsOf, query, restore } from './stored.ts';

test('an older backup is loaded at its version and migrated on, without what others added', async () => {
  const old = await emptyPlace();
  async function makeOld(db) {
    await applyMigrations(db, [{ ...trackerSchema, migrations: trackerSchema.migrations.slice(0, 3) }]);
    await db`
    insert into tracker_orgs (slug, name) values ('red', 'Red');
    insert into tracker_pentests (org_id, code, name) values (1, 'P', 'Old');
    insert into tracker_assets (pentest_id, kind, value, notes) values (1, 'domain', 'example.com', 'KEPT');
    alter table tracker_orgs add column motto text;
    create table "Their ""notes""" as select 'theirs' as "a note"`.simple();
  }
  await (old.databaseUrl ? withPostgres(old.databaseUrl, makeOld) : withEmbedded(old.dataDir, makeOld));
  const file = await backUp(old);

  const copy = await emptyPlace();
  const { stderr } = await restore(file, copy);
  expect(stderr).toMatch(/Left out the table .*Their/);
  expect(stderr).toMatch(/Left out the column .motto. of .tracker_orgs./);
  const state = `select search_text, (select max(version) from parapet_migrations) as version from tracker_assets`;
  expect(await query(copy, state)).toEqual([
    { search_text: 'example.com kept', version: trackerSchema.migrations.length },
  ]);

  await query(copy, 'delete from tracker_orgs');
  expect((await runProgram(['restore', file, ...flagsOf(copy)])).stderr).toContain('migrated beyond');
});

test('a root that an earlier release listed by name stays so, migrated in place or restored', async () => {
  const old = await emptyPlace();
  async function makeOld(db) {
    await applyMigrations(db, [{ ...taxiiSchema, migrations: taxiiSchema.migrations.slice(0, 3) }]);
    await db`insert into opentaxii_api_root values (${crypto.randomUUID()}, true, 'Ours', null, false)`;
  }
  await (old.databaseUrl ? withPostgres(old.databaseUrl, makeOld) : withEmbedded(old.dataDir, makeOld));
  const copy = await emptyPlace();
  await restore(await backUp(old), copy);
  await runProgram(['migrate', ...flagsOf(old)]);
  for (const place of [old, copy])
    expect(await query(place, 'select listed_by_id from opentaxii_api_root')).toEqual([
      { listed_by_id: false },
    ]);
});

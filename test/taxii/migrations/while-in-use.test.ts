import postgres from 'postgres';
import { describe, expect, onTestFinished, test } from 'vitest';
import { databaseWith, hasPostgres } from '../../support/own-postgres.ts';
import { runProgram } from '../../support/server.ts';
import { COLLECTION, SHAPES } from './shapes.ts';

// Keys do not come from `random()`, which has only 31 bits in old releases and would repeat one now and then.
const insert = (rows: number) => `
  insert into opentaxii_stixobject (pk, id, collection_id, type, spec_version, date_added, version, serialized_data)
  select key, 'tool--' || key, '${COLLECTION}', 'tool', '2.1', now(), now(), ('{"name":"' || repeat('x', 1700) || '"}')::json
  from (select md5(n || '${crypto.randomUUID()}')::uuid as key from generate_series(1, ${rows}) n) keys;`;

async function open(seedSql: string) {
  const url = await databaseWith(seedSql);
  const [holder, writer] = [postgres(url, { max: 1 }), postgres(url, { max: 1 })];
  onTestFinished(async () => void (await Promise.all([holder.end(), writer.end()])));
  // A writer stuck behind the migration fails the test instead of hanging it.
  await writer`set lock_timeout = '20s'`;
  const migrate = () => runProgram(['migrate', '--database-url', url], { program: 'taxii-server' });
  const untilMigrationWaits = () =>
    expect
      .poll(
        () => writer`
        select from pg_locks join pg_stat_activity using (pid)
        where not granted and datname = current_database() and application_name = 'parapet'`,
      )
      .toHaveLength(1);
  return { holder, writer, migrate, untilMigrationWaits };
}

describe.runIf(hasPostgres)('while another server uses the database', () => {
  test('a column waiting for a long query does not hold up writers', async () => {
    const { holder, writer, migrate, untilMigrationWaits } = await open(SHAPES['OpenTAXII 0.9.3']);
    await holder.unsafe('begin; select count(*) from opentaxii_stixobject');
    const migration = migrate();
    await untilMigrationWaits();
    expect((await writer.unsafe(insert(1))).count).toBe(1);
    await holder`commit`;
    expect(await migration).toMatchObject({ code: 0, stdout: expect.stringContaining('Applied') });
  });

  test('an index on a large table is built while writers keep writing', async () => {
    const { holder, writer, migrate, untilMigrationWaits } = await open(SHAPES['OpenTAXII 0.9.3']);
    await migrate();
    await writer.unsafe(`drop index parapet_stixobject_by_date; ${insert(10_000)}`);
    // An unfinished write keeps the build under way for as long as the test needs.
    await holder.unsafe(`begin; ${insert(1)}`);
    let done = false;
    const migration = migrate().finally(() => {
      done = true;
    });
    await untilMigrationWaits();
    const state = () =>
      writer`select indisvalid from pg_index where indexrelid::regclass::text = 'parapet_stixobject_by_date'`;
    // The first wait may be for autovacuum, before the build has begun.
    await expect.poll(state).toHaveLength(1);
    await writer.unsafe(insert(1));
    expect(await state()).toEqual([{ indisvalid: false }]);
    await holder`commit`;
    while (!done) await writer.unsafe(insert(1));
    expect((await migration).stdout).toContain('index parapet_stixobject_by_date');
    expect(await state()).toEqual([{ indisvalid: true }]);
  });
});

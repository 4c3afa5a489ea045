import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import postgres from 'postgres';
import { describe, expect, onTestFinished, test } from 'vitest';
import { EXTREMES_SQL, fillEveryTable } from '../../backup/fill-every-table.ts';
import {
  backUp,
  everythingIn,
  expectSameRows,
  flagsOf,
  newPlace,
  query,
  restore,
} from '../../backup/stored.ts';
import { databaseWith, hasPostgres } from '../../support/own-postgres.ts';
import { spawnProgram } from '../../support/program.ts';
import { sharedData } from '../../support/public-data.ts';
import { runProgram, scratchFolder, startServer } from '../../support/server.ts';
import { withStandIns } from '../../support/world.ts';
import { basic, clientOf, tools } from '../../taxii/client.ts';

/** Defaults under which values print differently. */
const ODD_DEFAULTS = `do $$ begin
  execute format('alter database %1$I set timezone = ''Asia/Kolkata''; alter database %1$I set datestyle = ''German''',
    current_database());
end $$`;

const inherited = () => readFileSync(sharedData('opentaxii/legacy.sql'), 'utf8');

describe.runIf(hasPostgres)('between the two kinds of database', () => {
  test('from embedded to PostgreSQL and back, every row and file is equal', async () => {
    const server = await startServer({ ...withStandIns(), embedded: true });
    onTestFinished(server.stop);
    const { collection } = await fillEveryTable(server);
    // So many are stored in pieces, however fast the machine is.
    const objects = tools(1001);
    const posted = await clientOf(server, basic('admin', 'admin-pass')).add(collection, objects);
    expect(posted.body.success_count).toBe(objects.length);
    await server.sql(EXTREMES_SQL);
    const file = await backUp(server);
    await server.kill('SIGTERM');
    const original = await everythingIn(server);

    const there = await newPlace(await databaseWith(ODD_DEFAULTS));
    await restore(file, there);
    expectSameRows(await everythingIn(there), original);
    const back = await newPlace();
    await restore(await backUp(there), back);
    expectSameRows(await everythingIn(back), original);

    const cwd = scratchFolder();
    execFileSync('tar', ['-xzf', file], { cwd });
    expect(execFileSync('sha256sum', ['-c', 'SHA256SUMS'], { cwd }).toString()).toContain(
      'manifest.json: OK',
    );
  });

  test.each(['after', 'before'])("OpenTAXII's database moves whole, %s it is migrated", async (when) => {
    const source = await newPlace(await databaseWith(inherited()));
    const early = when === 'before' && (await backUp(source));
    expect((await runProgram(['migrate', '--only', 'taxii', ...flagsOf(source)])).code).toBe(0);
    const copy = await newPlace();
    await restore(early || (await backUp(source)), copy);

    const original = await everythingIn(source);
    expect(original.opentaxii_stixobject.length).toBeGreaterThan(10);
    // Sign-in has its own schema, which the next start adds.
    if (early) await runProgram(['migrate', '--only', 'taxii', ...flagsOf(copy)]);
    expect(await everythingIn(copy)).toEqual(original);
  });

  test('a restore that is killed in its transaction leaves no data, and can be run again', async () => {
    const source = await newPlace(await databaseWith(inherited()));
    await runProgram(['migrate', ...flagsOf(source)]);
    const file = await backUp(source);
    // Stops the restore after it has loaded the rows, when it puts the references back.
    const target = await newPlace(
      await databaseWith(`
        create function pause() returns event_trigger language plpgsql as $$ begin
          if current_query() like '%add constraint%' then
            set local lock_timeout = 0;
            perform pg_advisory_xact_lock(1);
          end if;
        end $$;
        create event trigger pause on ddl_command_start execute function pause()`),
    );
    const holder = postgres(target.databaseUrl, { max: 1 });
    await holder`select pg_advisory_lock(1)`;
    const program = spawnProgram(['restore', file, ...flagsOf(target)]);
    const waiting = () =>
      holder`select 1 from pg_stat_activity where datname = current_database() and wait_event = 'advisory'`;
    await expect.poll(waiting).toHaveLength(1);
    await program.signal('SIGKILL');
    await holder.end();

    // The id stays, since the second run must know the files that the first one stored as its own.
    expect(await query(target, `select tablename from pg_tables where schemaname = 'public'`)).toEqual([
      { tablename: 'parapet_identity' },
    ]);
    await restore(file, target);
    expect(await everythingIn(target)).toEqual(await everythingIn(source));
  });
});

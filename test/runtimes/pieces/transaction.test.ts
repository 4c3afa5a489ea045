import { gunzipSync } from 'node:zlib';
import { beforeEach, expect, test, vi } from 'vitest';
import { writeArchive } from '../../../lib/backup/write-archive.ts';
import { isDatabaseBusy } from '../../../lib/db/errors.ts';
import { claim, reaching } from '../../../lib/db/pieces.ts';
import { transaction } from '../../../lib/db/transaction.ts';
import { splittingPool } from '../../../runtimes/embedded/pieces/pool.ts';
import { UndoLog } from '../../../runtimes/embedded/pieces/undo-log.ts';
import { EVERY_STATEMENT, everyTable, logger, signal, useMounted, watched } from './mounted.ts';

const mounted = useMounted(
  async () => `
    create table parents (
      id int generated always as identity primary key, name text unique, doubled int generated always as (id * 2) stored,
      raw json, bytes bytea, list text[], share float8, at timestamptz default clock_timestamp());
    create table children (parent int references parents on delete cascade, "odd name" text, unique (parent, "odd name"));
    insert into parents (name, raw, bytes, list, share)
    select 'p' || n, case when n = 1 then 'null' else '{"b":  1, "a": "\\u0000"}' end::json, '\\x00ff', '[2:3]={"a,b",NULL}', 0.1::float8 + 0.2
    from generate_series(1, 2500) n;
    insert into children select id, repeat('("\\ ', id % 300) from parents union all select 1, null`,
);
const anywhere = { isLarge: false, start: async () => async () => ({ hidden: ['parents', 'children'] }) };
const change = (work, area = 'a/') => transaction(reaching(mounted.db, [area]), work, anywhere);
const tables = () => everyTable(mounted.raw);

async function changeEverything(sql) {
  await sql`update parents set name = name || 'x', raw = null where id % 2 = 0`;
  await Promise.all([
    sql`delete from parents where id < 2000`,
    sql`insert into parents (name) values ('p1')`,
  ]);
  await sql.batch([
    sql`insert into parents (name) select 'p' || n from generate_series(2001, 4500) n on conflict (name) do update set share = 1`,
    sql`insert into children select id, null from parents`,
  ]);
  await sql`with gone as (delete from children returning *) insert into children select * from gone`;
  await sql.unsafe(`update children set "odd name" = parent::text where "odd name" is null`);
}

beforeEach(() => void Object.assign(mounted.pace, EVERY_STATEMENT));

test('an error undoes every piece exactly, even if the work catches it', async () => {
  const before = await tables();
  const failing = change(async (sql) => {
    await changeEverything(sql);
    await sql`select 1 / 0`.catch(() => {});
  });
  await expect(failing).rejects.toThrow('division by zero');
  expect(await tables()).toEqual(before);
});

test('the next start finishes an undoing that was cut off', async () => {
  const before = await tables();
  const cutOff = await splittingPool(mounted.raw, logger, EVERY_STATEMENT);
  const { undo } = UndoLog.prototype;
  vi.spyOn(UndoLog.prototype, 'undo').mockImplementationOnce(function (sql) {
    let steps = 0;
    const ended = Object.assign(new Error('ended'), { code: 'CONNECTION_ENDED' });
    const unsafe = (text) => (++steps > 6 ? Promise.reject(ended) : sql.unsafe(text));
    return undo.call(
      this,
      Object.assign((...given) => sql(...given), { unsafe }),
    );
  });
  const work = (sql) => changeEverything(sql).then(() => Promise.reject(new Error('no')));
  await expect(transaction(cutOff, work, anywhere)).rejects.toThrow('no');
  expect(await tables()).not.toEqual(before);

  await splittingPool(mounted.raw, logger);
  expect(await tables()).toEqual(before);
});

test('local settings, cursors and temporary tables last as in one transaction, and reach nobody else', async () => {
  const seen = await change(async (sql) => {
    await sql`set local enable_seqscan = off`;
    await sql`select`;
    const [outside] = await mounted.db`show enable_seqscan`;
    await sql`declare few cursor for select 7 as n`;
    const [fetched] = await sql`fetch few`;
    await sql`close few`;
    await sql`create temporary table kept on commit drop as select 8 as n`;
    const [kept] = await sql`select n, current_setting('enable_seqscan') as inside from kept`;
    return [outside.enable_seqscan, fetched.n, kept.n, kept.inside];
  });
  expect(seen).toEqual(['on', 7, 8, 'off']);
});

test("a change that claims another's area starts again after it, and a wait can run out", async () => {
  const [written, goOn] = [signal(), signal()];
  const first = change(async (sql) => {
    await sql`update parents set share = 10 where id = 1`;
    await sql`select`;
    written.give();
    await goOn.given;
  });
  await written.given;
  const second = watched(
    change(async (sql) => {
      await sql`insert into parents (name) values ('once')`;
      await sql`select`;
      claim(sql, ['a/below/']);
      await sql`update parents set share = share + 1 where id = 1`;
    }, 'b/'),
  );
  const { options } = mounted.raw;
  options.queue_timeout = 0.3;
  const late = mounted.db`select from parents`.catch(isDatabaseBusy);
  expect(await late.finally(() => (options.queue_timeout = 120))).toBe(true);
  expect(second.isAnswered).toBe(false);

  goOn.give();
  await Promise.all([first, second.reply]);
  const rows = await mounted.db`select share from parents where id = 1 or name = 'once' order by id`;
  expect([...rows]).toEqual([{ share: 11 }, { share: null }]);
});

test.each([
  ['between two pieces', 0],
  ['with the connection', 600_000],
])('a backup outwaits a change that is %s, and has all of it', async (name, pieceMs) => {
  Object.assign(mounted.pace, { wholeMs: pieceMs, pieceMs });
  const [written, goOn] = [signal(), signal()];
  const long = change(async (sql) => {
    await sql`insert into parents (name) values (${`first ${name}`})`;
    await sql`select`;
    written.give();
    await goOn.given;
    await sql`insert into parents (name) values (${`last ${name}`})`;
  });
  await written.given;
  const { options } = mounted.raw;
  options.queue_timeout = 0.1;
  const { db, files, host } = mounted;
  const source = { db, files, ...host.archives, allowMissingFiles: false, sharesConnection: true };
  const backup = watched(new Response(writeArchive(host.archives, source)).arrayBuffer());
  const late = () => db`select from parents`.catch(isDatabaseBusy);
  const refusals = [await late(), await late(), await late()];
  const { isAnswered } = backup;
  options.queue_timeout = 120;
  goOn.give();
  await long;
  expect([refusals, isAnswered]).toEqual([[true, true, true], false]);
  const saved = String(gunzipSync(await backup.reply));
  for (const row of ['first', 'last']) expect(saved).toContain(`${row} ${name}`);
});

import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, onTestFinished, test } from 'vitest';
import { isWorthRetrying } from '../../lib/db/errors.ts';
import { lock, transaction } from '../../lib/db/transaction.ts';
import { openPostgresql } from '../../runtimes/adapters/postgresql/open.ts';
import { proxyTo } from '../support/database-proxy.ts';
import { databaseWith, hasPostgres } from '../support/own-postgres.ts';

async function open(url: string, settings = {}) {
  const usual = { max_connections: 1, max_wait_secs: 120, max_silence_secs: 2, prepared_statements: true };
  const { db, close } = await openPostgresql(url, { ...usual, ...settings });
  onTestFinished(close);
  return db;
}

describe.runIf(hasPostgres)('a transaction on PostgreSQL', () => {
  test('loses its locks and its changes when its server goes silent', async ({ skip }) => {
    const url = await databaseWith('create table notes (text text)');
    const proxy = await proxyTo(url);
    onTestFinished(proxy.close);
    const [lost, other] = [await open(proxy.url), await open(url)];
    const [{ server_version_num }] = await other`show server_version_num`;
    // The proxy's machine still answers keepalives, as a pooler's does.
    skip(Number(server_version_num) < 90600);

    const failure = await transaction(lost, async (sql) => {
      await lock(sql, 'notes');
      await sql`insert into notes values ('unfinished')`;
      proxy.silence();
      await transaction(other, (waiting) => lock(waiting, 'notes')).finally(proxy.resume);
    }).catch((error) => error);

    expect(isWorthRetrying(failure), String(failure)).toBe(true);
    expect(await other`select from notes`).toHaveLength(0);
    expect(await lost`select from notes`).toHaveLength(0);
  });

  test.for([true, false])('may take longer than that, with prepared statements %s', async (prepared) => {
    const db = await open(await databaseWith('create table notes (text text)'), {
      prepared_statements: prepared,
    });
    await transaction(db, async (sql) => {
      await sql`insert into notes values (${'slow'})`;
      await sql`select pg_sleep(0.5)`;
      const afterFailure = sql.savepoint((inner) => inner`select 1 / 0`.finally(() => sleep(2500)));
      await expect(afterFailure).rejects.toThrow('division by zero');
    });
    expect(await db`select from notes`).toHaveLength(1);
  });

  test('has its connection probed, and leaves no setting behind for a pooler', async () => {
    const db = await open(await databaseWith(), { max_silence_secs: 60 });
    const read = (sql) => sql`select name, setting from pg_settings where name ~ '^(tcp_|idle_in)'`;
    const before = await read(db);
    expect(await transaction(db, read)).toEqual(
      expect.arrayContaining([
        { name: 'tcp_keepalives_idle', setting: '30' },
        { name: 'tcp_keepalives_interval', setting: '4' },
      ]),
    );
    expect(await read(db)).toEqual(before);
  });
});

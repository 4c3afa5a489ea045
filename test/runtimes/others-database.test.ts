import { describe, expect, test } from 'vitest';
import { queryPostgres } from '../support/databases.ts';
import { databaseWith, hasPostgres } from '../support/own-postgres.ts';
import { runProgram, scratchFolder } from '../support/server.ts';

const COLUMNS = `select table_name, column_name from information_schema.columns where table_schema = 'public'`;

const listAccounts = (DATABASE_URL: string | undefined, ...flags: string[]) =>
  runProgram(['account', 'list', ...flags], {
    program: 'taxii-cli',
    cwd: scratchFolder(),
    env: { DATABASE_URL },
  });

describe.runIf(hasPostgres)("another program's database", () => {
  test('gets an exchange from --database-url, but not from DATABASE_URL alone', async () => {
    const url = await databaseWith('create table orders (id integer)');
    expect(await listAccounts(url)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('DATABASE_URL has tables such as "orders"'),
    });
    expect(await queryPostgres(url, COLUMNS)).toHaveLength(1);
    expect((await listAccounts(undefined, '--database-url', url)).code).toBe(0);
    expect((await listAccounts(url)).code).toBe(0);
  });

  test("is left as it is if its tables have the names of OpenTAXII's", async () => {
    const url = await databaseWith('create table accounts (id serial primary key, email text)');
    expect(await listAccounts(undefined, '--database-url', url)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('"accounts" has no column _permissions'),
    });
    expect(await queryPostgres(url, COLUMNS)).toHaveLength(2);
  });
});

import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parse } from 'smol-toml';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { importOpenTaxii, openTaxiiDatabaseUrl } from '../../runtimes/opentaxii/import.ts';
import { queryPostgres } from '../support/databases.ts';
import { databaseWith, hasPostgres } from '../support/own-postgres.ts';
import { spawnProgram } from '../support/program.ts';
import { runProgram, scratchFolder } from '../support/server.ts';
import { ADMIN_SQL, basic, cheapHash } from '../taxii/client.ts';

const DATA = 'postgresql+psycopg2://taxii:pw@127.0.0.1/data';
const connection = (section: string, url: string) => `${section}: {parameters: {db_connection: "${url}"}}`;

function prepare(yaml: string | Uint8Array) {
  const folder = scratchFolder();
  const options = { configFile: join(folder, 'opentaxii.yml'), settingsOut: join(folder, 'taxii.toml') };
  writeFileSync(options.configFile, yaml);
  const importAccounts = vi.fn(async (accounts) => ({ imported: accounts.length, unchanged: 0 }));
  const run = (dryRun = false) => importOpenTaxii({ ...options, dryRun }, importAccounts);
  return { ...options, importAccounts, run };
}

test.each([
  [connection('auth_api', 'sqlite:////tmp/auth.db'), /is in sqlite, and only PostgreSQL/],
  [connection('auth_api', 'mysql+pymysql://a:hidden@127.0.0.1/b'), /^(?!.*hidden).*is in mysql/],
  [connection('persistence_api', DATA), /does not set auth_api/],
  ['services: []', /is not OpenTAXII's settings file/],
  ['taxii2: {max_content_length: lots}', /max_content_length/],
])('%s is refused and changes nothing', async (yaml, message) => {
  const { run, importAccounts, settingsOut } = prepare(yaml);
  await expect(run()).rejects.toThrow(message);
  expect([importAccounts.mock.calls, existsSync(settingsOut)]).toEqual([[], false]);
});

test('the target is the one PostgreSQL database that holds content', async () => {
  const target = (yaml: string) => openTaxiiDatabaseUrl(prepare(yaml).configFile);
  const early = connection('persistence_api', DATA);
  expect(await target(early)).toBe('postgres://taxii:pw@127.0.0.1/data');
  await expect(target(`${early}\ntaxii2: {${connection('persistence_api', `${DATA}2`)}}`)).rejects.toThrow(
    /for each protocol/,
  );
});

describe.runIf(hasPostgres)('with an auth database', () => {
  test('accounts keep ids and hashes, and the settings are converted once', async () => {
    const url = (await databaseWith(ADMIN_SQL)).replace(/^\w+/, 'postgresql+psycopg2');
    const yaml = `\ufeffdomain: taxii.example.org\r\nsupport_basic_auth: no\r\nauth_api:
  parameters: {db_connection: "${url}", secret: 00123, create_tables: yes}
taxii1:
  hooks: my.hooks
  count_blocks_in_poll_responses: yes
  ${connection('persistence_api', DATA)}
taxii2:`;
    const { run, importAccounts, settingsOut } = prepare(yaml);
    await run(true);
    expect(existsSync(settingsOut)).toBe(false);

    expect(await run()).toEqual({
      imported: 1,
      unchanged: 0,
      settingsFile: settingsOut,
      notes: ['taxii1.hooks has no equivalent'],
    });
    expect(importAccounts).toHaveBeenLastCalledWith([
      { id: 1, username: 'admin', password_hash: cheapHash('admin-pass'), is_admin: true, permissions: {} },
    ]);
    expect(statSync(settingsOut).mode & 0o777).toBe(0o600);
    expect(parse(readFileSync(settingsOut, 'utf8'))).toEqual({
      domain: 'taxii.example.org',
      support_basic_auth: false,
      auth: { secret: '00123' },
      database: { url: 'postgres://taxii:pw@127.0.0.1/data' },
      taxii1: { count_blocks_in_poll_responses: true },
      taxii2: { title: 'TAXII2 Server', max_content_length: 209715200 },
    });

    writeFileSync(settingsOut, 'mine');
    expect((await run()).notes.at(-1)).toContain('already exists');
    expect(readFileSync(settingsOut, 'utf8')).toBe('mine');
  });

  test('after taxii-cli, the server starts from the new file and knows the old password', async () => {
    const [auth, data] = [await databaseWith(ADMIN_SQL), await databaseWith()];
    const { configFile, settingsOut } = prepare(
      `${connection('auth_api', auth)}\n${connection('persistence_api', data)}`,
    );
    const cli = (...flags: string[]) =>
      runProgram(['import-opentaxii', '--from', configFile, ...flags], {
        program: 'taxii-cli',
        cwd: dirname(configFile),
        env: { DATABASE_URL: undefined },
      });
    expect((await cli('--dry-run')).stdout).toContain('Found 1 account\nWould write taxii.toml\n');
    expect(await queryPostgres(data, `select 1 from pg_tables where schemaname = 'public'`)).toEqual([]);
    expect((await cli()).stdout).toContain('Accounts: 1 imported, 0 unchanged\nWrote taxii.toml\n');
    expect(JSON.parse((await cli('--json')).stdout)).toMatchObject({ imported: 0, unchanged: 1 });

    const server = spawnProgram(['--config', settingsOut, '--bind', '127.0.0.1', '--port', '0'], {
      program: 'taxii-server',
    });
    onTestFinished(async () => void (await server.signal('SIGTERM')));
    const [, base] = await server.waitFor(/listening on (\S+)\n/);
    const headers = { Authorization: basic('admin', 'admin-pass') };
    expect((await fetch(`${base}/management/accounts`, { headers })).status).toBe(200);

    await queryPostgres(auth, `update accounts set username = 'other'`);
    expect(await cli()).toMatchObject({ code: 1, stderr: expect.stringContaining('Nothing was imported') });
  });

  test("OpenTAXII's sample secret is replaced, and its sample domain left out", async () => {
    const auth = connection('auth_api', await databaseWith(ADMIN_SQL));
    const { run, settingsOut } = prepare(`domain: "localhost:9000"\n${auth}`);
    expect((await run()).notes.join()).toMatch(/domain is left out.*auth.secret is new/);
    expect(parse(readFileSync(settingsOut, 'utf8'))).not.toHaveProperty('domain');
    expect(readFileSync(settingsOut, 'utf8')).toMatch(/secret = "\w{64}"/);
  });
});

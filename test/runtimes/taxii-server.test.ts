import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { createLogger } from '../../runtimes/adapters/logger.ts';
import { loadSettings, taxiiServerProfile } from '../../runtimes/commands/settings.ts';
import { queryPostgres } from '../support/databases.ts';
import { databaseWith, hasPostgres } from '../support/own-postgres.ts';
import { spawnProgram } from '../support/program.ts';
import { runProgram, scratchFolder } from '../support/server.ts';

const program = 'taxii-server';

test.each([
  [[], /^taxii-server: set database\.url .* and auth\.secret /],
  [['--database-url', 'postgres://127.0.0.1/unused'], /^taxii-server: set auth\.secret /],
  [['migrate'], /^taxii-server: set database\.url \(or SVC_TAXII_DB_CONNECTION\) in /],
  [['migarte'], /migarte/],
  [['--data-dir', 'data'], /Unknown option/],
])('%j is refused with its cause', async (args, message) => {
  const { code, stderr } = await runProgram(args, { program });
  expect([code, stderr]).toEqual([1, expect.stringMatching(message)]);
});

test('the default is 0.0.0.0:9000, and a variable beats it', async () => {
  const load = (env = {}) => loadSettings({}, env, createLogger({}), taxiiServerProfile);
  expect(await load()).toMatchObject({ bind_address: '0.0.0.0', port: 9000 });
  expect((await load({ SVC_TAXII_BIND_ADDRESS: '::1' })).bind_address).toBe('::1');
});

describe.runIf(hasPostgres)('on PostgreSQL', () => {
  test('migrate needs no secret, and makes no table of the tracker', async () => {
    const url = await databaseWith();
    const { code, stdout } = await runProgram(['migrate'], {
      program,
      env: { SVC_TAXII_DB_CONNECTION: url },
    });
    expect([code, stdout]).toEqual([0, expect.stringContaining('Up to date')]);
    expect(await queryPostgres(url, `select relname from pg_class where relname like 'tracker%'`)).toEqual(
      [],
    );
  });

  test('serves the exchange alone, with flags over variables over the file, and seeds nothing', async () => {
    const [url, cwd] = [await databaseWith(), scratchFolder()];
    mkdirSync(join(cwd, 'config'));
    writeFileSync(join(cwd, 'parapet.toml'), 'not read');
    writeFileSync(
      join(cwd, 'config/taxii.toml'),
      `bind_address = "127.0.0.1"\ndatabase.url = "${url}"\n[taxii2]\ntitle = "File"\ncontact = "File"`,
    );
    const env = {
      SVC_TAXII_AUTH_SECRET: 'x'.repeat(32),
      SVC_TAXII_TITLE: 'Variable',
      SVC_TAXII_PORT: 'beaten',
    };
    const server = spawnProgram(['--port', '0'], { program, cwd, env });
    onTestFinished(async () => void (await server.signal('SIGTERM')));
    const [, base] = await server.waitFor(/listening on (http:\/\/127\.0\.0\.1:\d+)\n/);

    expect(await (await fetch(`${base}/taxii2/`)).json()).toMatchObject({
      title: 'Variable',
      contact: 'File',
    });
    expect((await fetch(`${base}/api/v1/pentests`)).status).toBe(404);
    expect(await queryPostgres(url, 'select 1 from accounts union select 1 from opentaxii_api_root')).toEqual(
      [],
    );
    expect(readdirSync(cwd).sort()).toEqual(['config', 'parapet.toml']);
  });
});

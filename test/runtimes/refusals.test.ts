import { once } from 'node:events';
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runProgram, scratchFolder } from '../support/server.ts';

async function refusal(
  args: string[],
  { files = {}, env = {} }: Record<string, Record<string, string>> = {},
) {
  const cwd = scratchFolder();
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(join(cwd, name, '..'), { recursive: true });
    writeFileSync(join(cwd, name), text);
  }
  const before = readdirSync(cwd);
  const { code, stdout, stderr } = await runProgram(args, { cwd, env });
  expect(stderr).toMatch(/^parapet: .*\n$/);
  expect([code, stdout, readdirSync(cwd)]).toEqual([1, '', before]);
  return stderr;
}

test.each([
  [[], 'Name a command: serve, migrate'],
  [['007'], 'Unknown command "007"'],
  [['serve', '--prot', '1'], 'Unknown option "--prot"'],
  [['serve', '--port'], '--port needs a value'],
  [['serve', '--port', '1e3'], '--port: port must be a number'],
  [['--port', '0', 'serve', '--port', '0x10'], '--port: port must be a number'],
  [['serve', '--port=70000'], '--port: port must be at most 65535'],
  [['serve', '--only', 'both'], '--only must be taxii or tracker, not "both"'],
  [['serve', '--config', '007'], 'cannot read the settings file 007:'],
  [['serve', '--database-url', ''], 'database.url must not be empty'],
  [['migrate', '--database-url', 'sqlite:///taxii.db'], 'database.url must look like postgres://'],
])('%j is refused', async (args, message) => {
  expect(await refusal(args)).toContain(message);
});

test('the settings file is the first of --config, SVC_TAXII_CONFIG and the usual names', async () => {
  const names = ['flag.toml', 'variable.toml', 'parapet.toml', 'taxii.toml', 'config/taxii.toml'];
  for (const [at, name] of names.entries()) {
    const files = Object.fromEntries(names.slice(at).map((file) => [file, 'prot = 1']));
    const env = { SVC_TAXII_CONFIG: at <= 1 ? 'variable.toml' : '' };
    expect(await refusal(at === 0 ? ['serve', '--config', name] : ['serve'], { files, env })).toBe(
      `parapet: ${name}: unknown setting "prot"; did you mean "port"?\n`,
    );
  }
});

test('a bad log level is refused', async () => {
  expect(await refusal(['serve'], { env: { SVC_LOG: 'loud' } })).toContain('SVC_LOG must be one of');
});

test('a data directory that is a file is refused', async () => {
  expect(await refusal(['serve', '--data-dir', 'notes'], { files: { notes: '' } })).toContain(
    'cannot use the data directory',
  );
});

test('an unreachable database is named, and its password never is', async () => {
  const notPostgres = createServer((socket) => socket.resume().end('HTTP/1.1 400 Bad Request\r\n\r\n'));
  await once(notPostgres.listen(0, '127.0.0.1'), 'listening');
  const place = `127.0.0.1:${(notPostgres.address() as AddressInfo).port}`;
  const attempt = (url: string) => refusal(['serve'], { env: { SVC_TAXII_DB_CONNECTION: url } });

  const lines = [await attempt(`postgres://me:hunter2@${place}/intel`)];
  await once(notPostgres.close(), 'close');
  lines.push(await attempt(`postgresql://${place}/intel?user=me&password=hunter2`));
  for (const line of lines) expect(line).toContain(`cannot connect to PostgreSQL at ${place}/intel: `);

  for (const password of ['hunter2/x', 'hunter2?x'])
    lines.push(await attempt(`postgres://${place}${password}@${place}/intel`));
  expect(lines.join()).not.toContain('hunter2');
});

test('--help and --version succeed', async () => {
  expect(await runProgram(['serve', '--help'])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('--data-dir'),
  });
  expect(await runProgram(['--version'])).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^parapet\/\d/),
  });
});

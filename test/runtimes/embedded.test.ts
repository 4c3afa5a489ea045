import { execSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { spawnProgram } from '../support/program.ts';
import { runProgram, scratchFolder, startServer, type TestServer } from '../support/server.ts';

// Too long for the path of a socket.
const dataDir = join(scratchFolder(), 'é and a long name '.repeat(7));
let server: TestServer;

beforeAll(async () => {
  const first = spawnProgram(['serve', '--port', '0', '--data-dir', dataDir]);
  while (!existsSync(join(dataDir, 'database.draft/global/pg_control'))) {
    expect(
      await Promise.race([first.exited, new Promise((resolve) => setTimeout(resolve, 10))]),
    ).toBeUndefined();
  }
  await first.signal('SIGKILL');
  expect(existsSync(join(dataDir, 'database'))).toBe(false);

  const { code, stdout } = await runProgram(['migrate', '--data-dir', dataDir]);
  expect([code, stdout]).toEqual([0, expect.stringMatching(/^Applied /)]);
  server = await startServer({ dataDir, embedded: true });
});
afterAll(() => server?.stop());

const password = () => /TAXII password: (\w+)/.exec(server.output())?.[1];

async function objects(token: string, init: RequestInit = {}) {
  const type = 'application/taxii+json;version=2.1';
  const headers = { Authorization: `Bearer ${token}`, Accept: type, 'Content-Type': type };
  return fetch(`${server.url}/taxii2/default/collections/intel/objects/`, { headers, ...init });
}

test('a kill during the first start leaves nothing behind, and the data is private', async () => {
  // The first password's file goes just after it is printed.
  await expect
    .poll(() => readdirSync(dataDir).sort())
    .toEqual(['database', 'files', 'lock', 'operator', 'secret']);
  expect(statSync(join(dataDir, 'operator')).mode & 0o777).toBe(0o700);
  expect(statSync(dataDir).mode & 0o777).toBe(0o700);
  expect(statSync(join(dataDir, 'secret')).mode & 0o777).toBe(0o600);
  expect(server.output()).not.toContain(readFileSync(join(dataDir, 'secret'), 'utf8').trim());
});

test('the printed TAXII request works when pasted', () => {
  const [command] = /curl .*taxii2.*/.exec(server.output()) ?? [''];
  expect(JSON.parse(execSync(command, { stdio: 'pipe' }).toString())).toMatchObject({
    alias: 'intel',
    can_write: true,
  });
});

test('a second process is refused, and the first carries on', async () => {
  for (const command of [['serve', '--port', '0'], ['migrate']]) {
    const { code, stderr } = await runProgram([...command, '--data-dir', dataDir]);
    expect(stderr).toMatch(/^parapet: the data directory .* is in use by another process.*\n$/);
    expect(code).toBe(1);
  }
  expect((await fetch(`${server.url}/management/health`)).status).toBe(200);
});

test('after kill -9 it starts again, with what it acknowledged and the same secret', async () => {
  const signIn = await fetch(`${server.url}/management/auth`, {
    method: 'POST',
    headers: { 'Content-Type': 'application/json' },
    body: JSON.stringify({ username: 'admin', password: password() }),
  });
  const { token } = await signIn.json();
  const address = {
    type: 'ipv4-addr',
    spec_version: '2.1',
    id: `ipv4-addr--${crypto.randomUUID()}`,
    value: '192.0.2.1',
  };
  expect(
    (await objects(token, { method: 'POST', body: JSON.stringify({ objects: [address] }) })).status,
  ).toBe(202);

  await server.kill();
  await server.restart();
  expect((await (await objects(token)).json()).objects).toEqual([address]);
  expect(server.output().match(/TAXII password/g)).toHaveLength(1);
  expect(readdirSync(join(dataDir, 'lock'))).toHaveLength(1);
});

test('of several that start together, exactly one runs', async () => {
  await server.kill();
  const rivals = [1, 2, 3, 4].map(() => spawnProgram(['serve', '--port', '0', '--data-dir', dataDir]));
  const results = await Promise.all(rivals.map((rival) => rival.waitFor(/listening|in use/)));
  await Promise.all(rivals.map((rival) => rival.signal('SIGTERM')));
  expect(results.map(([word]) => word).sort()).toEqual(['in use', 'in use', 'in use', 'listening']);
});

test("a damaged database, or another version's, is refused in one line", async () => {
  const migrate = () => runProgram(['migrate', '--data-dir', dataDir]);
  writeFileSync(join(dataDir, 'database/global/pg_control'), new Uint8Array(8192));
  expect(await migrate()).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^parapet: .*(control file|incompatible).*\n$/),
  });
  writeFileSync(join(dataDir, 'database/PG_VERSION'), '17\n');
  expect(await migrate()).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(
      /^parapet: .*written by PostgreSQL 17, and this Parapet embeds 19.*parapet backup.*parapet restore.*\n$/,
    ),
  });
});

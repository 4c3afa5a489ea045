import { execFileSync } from 'node:child_process';
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { buildFolder } from '../support/paths.ts';
import { enrol } from '../support/second-factor.ts';
import { runProgram, scratchFolder, useServer } from '../support/server.ts';
import {
  apiClient,
  cookieClient,
  expectRefusal,
  newPentest,
  PASSWORD,
  setUpOwner,
  signIn,
} from '../support/tracker.ts';
import { attemptSignIn, newOrg } from '../tracker/identity/team.ts';

const server = useServer({ ownProcess: true });
let owner: Awaited<ReturnType<typeof setUpOwner>>;

const database = () => (server.databaseUrl ? ['--database-url', server.databaseUrl] : []);

function parapet(args) {
  return runProgram([...args, ...database()], { cwd: server.dataDir });
}

async function createKey(...args) {
  const { code, stdout, stderr } = await parapet(['create-api-key', ...args]);
  expect([code, stdout], stderr).toEqual([0, expect.stringMatching(/^parapet_\w{49}\n$/)]);
  expect(stderr).not.toContain(stdout.trim());
  return apiClient(server, { Authorization: `Bearer ${stdout.trim()}` });
}

async function expectFailure(args, cause) {
  expect(await parapet(args)).toEqual({ code: 1, stdout: '', stderr: expect.stringMatching(cause) });
}

test('before set-up there is nobody to issue a key for', async () => {
  await expectFailure(['create-api-key'], /no user yet/);
  owner = await setUpOwner(server);
});

test('with one owner, a key needs no options, and the log names the operator', async () => {
  const key = await createKey();
  expect(await key.get('/me')).toMatchObject({ user: { username: 'olive' }, role: 'owner' });
  expect((await key.get('/audit')).items[0]).toMatchObject({
    action: 'parapet create-api-key',
    username: '(operator)',
    details: { name: 'command line', username: 'olive', role: 'owner' },
  });
});

test('options choose the holder and narrow the key, and nothing is guessed', async () => {
  const org = await newOrg(server, owner, '007');
  await owner.post(org.members, { username: 'otto', password: PASSWORD, role: 'owner' });
  await owner.post(org.members, { username: 'vera', password: PASSWORD, role: 'viewer' });
  const pentest = await newPentest(org.owner, { code: 'ACME' });
  await expectFailure(['create-api-key'], /--org: "red-team", "007"/);
  await expectFailure(['create-api-key', '--org', '007'], /--username: "olive", "otto"/);
  await expectFailure(['create-api-key', '--org', 'red-team', '--username', 'vera'], /"vera" belongs to no/);
  await expectFailure(
    ['create-api-key', '--org', 'red-team', '--pentest', `${pentest.id}`],
    /Engagement.*not found/,
  );
  await expectFailure(['create-api-key', '--username', 'vera', '--role', 'admin'], /above.*viewer/);
  await expectFailure(
    ['create-api-key', '--username', 'vera', '--expires-at', 'soon'],
    /: --expires-at must/,
  );

  await createKey(
    ...'--name agent --username OLIVE --pentest ACME --can-change-scope --expires-at 2999-01-01'.split(' '),
  );
  expect((await org.owner.get('/api-keys')).items).toMatchObject([
    {
      name: 'agent',
      role: 'member',
      pentest_id: pentest.id,
      can_change_scope: true,
      expires_at: '2999-01-01T00:00:00.000000Z',
    },
  ]);
});

test('a bad reset changes nothing', async () => {
  await expectFailure(['reset-password', '--password', PASSWORD], /--username/);
  await expectFailure(
    ['reset-password', '--username', 'ghost', '--password', PASSWORD],
    /"ghost" was not found/,
  );
  await expectFailure(['reset-password', '--username', 'olive', '--password', 'short'], /password.*8/);
  await owner.get('/me');
});

test("a reset ends the user's sessions and throttling, and is in each of their logs", async () => {
  const otto = await signIn(server, 'otto');
  await Promise.all(Array.from({ length: 10 }, () => attemptSignIn(server, 'olive', { password: 'guess' })));
  expect((await attemptSignIn(server, 'olive')).status).toBe(429);

  expect((await parapet(['reset-password', '--username', 'Olive', '--password', '00012345'])).code).toBe(0);
  await expectRefusal(owner.send('GET', '/me'), 401, /sign in/);
  expect((await attemptSignIn(server, 'olive')).status).toBe(401);
  owner = await signIn(server, 'olive', '00012345');
  for (const client of [owner, otto]) {
    const { items } = await client.get('/audit?action=parapet reset-password');
    expect(items).toMatchObject([{ username: '(operator)', details: { username: 'olive' } }]);
    expect(JSON.stringify(items)).not.toMatch(/00012345|scrypt/);
  }
});

test('a second factor outlasts a reset of the password, until the operator removes it', async () => {
  await owner.post(`/orgs/${(await owner.get('/me')).org.id}/members`, {
    username: 'lost',
    password: PASSWORD,
  });
  const { recoveryCodes } = await enrol(await signIn(server, 'lost'));
  await parapet(['reset-password', '--username', 'lost', '--password', PASSWORD]);
  expect((await attemptSignIn(server, 'lost')).body.needs).toBe('code');
  const device = cookieClient(server, await attemptSignIn(server, 'lost', { code: recoveryCodes[0] }));

  expect((await parapet(['reset-second-factor', '--username', 'Lost'])).code).toBe(0);
  await expectRefusal(device.send('GET', '/me'), 401, /sign in/);
  const lost = await signIn(server, 'lost');
  expect(await lost.get('/account/second-factor')).toMatchObject({ enabled: false, recovery_codes_left: 0 });
  expect((await owner.get('/audit?action=parapet reset-second-factor')).items).toMatchObject([
    { sentence: 'The operator removed the second factor of the member lost' },
  ]);
  await expectFailure(['reset-second-factor', '--username', 'lost'], /no second factor/);
});

test('the network never serves the commands', async () => {
  for (const path of [
    '/operator/api-keys',
    '/operator/password-resets',
    '/operator/second-factor-resets',
    '/api/v1/operator/api-keys',
  ]) {
    const headers = { ...owner.headers, 'Content-Type': 'application/json' };
    expect((await fetch(server.url + path, { method: 'POST', headers, body: '{}' })).status).toBe(404);
  }
});

test('both work with no server, and a password can be piped in', async () => {
  await server.kill('SIGTERM');
  const key = await createKey('--username', 'vera');
  // Not `runProgram`, which ends a program whose input closes.
  const args = ['reset-password', '--username', 'vera', '--data-dir', server.dataDir, ...database()];
  execFileSync(process.execPath, ['--liftoff-only', join(buildFolder, 'parapet.js'), ...args], {
    input: '\ufefffrom a pipe\r\n',
    env: { PATH: process.env.PATH },
  });
  await server.restart();
  expect(await key.get('/me')).toMatchObject({ user: { username: 'vera' }, role: 'viewer' });
  await signIn(server, 'vera', 'from a pipe');
});

test("DATABASE_URL is not parapet's, and taxii-cli's only when no flag names the database", async () => {
  const cwd = scratchFolder();
  const { databaseUrl, dataDir } = server;
  writeFileSync(
    join(cwd, 'own.toml'),
    databaseUrl ? `database.url = "${databaseUrl}"` : `data_dir = "${dataDir}"`,
  );
  const run = (line: string, program = 'parapet') =>
    runProgram(line.split(' '), { program, cwd, env: { DATABASE_URL: 'sqlite:///stray.db' } });

  const outcomes = await Promise.all([
    run('create-api-key --config own.toml --username vera'),
    run('backup own.tar.gz --config own.toml'),
    run('account list --config own.toml', 'taxii-cli'),
  ]);
  for (const { code, stderr } of outcomes) expect(code, stderr).toBe(0);
  const [restored, unnamed, listed] = await Promise.all([
    run('restore own.tar.gz --config own.toml'),
    run('create-api-key'),
    run('account list', 'taxii-cli'),
  ]);
  expect(restored.stderr).toMatch(/already holds data|in use by another process/);
  expect(unnamed.stderr).toContain('there is no database in');
  expect(listed.stderr).toContain('must look like postgres://');
});

test('where there is no database, none is made', async () => {
  const cwd = scratchFolder();
  const { code, stderr } = await runProgram(['create-api-key'], { cwd });
  expect([code, stderr, readdirSync(cwd)]).toEqual([1, expect.stringContaining('no database'), []]);
});

import { existsSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';
import { beforeAll, beforeEach, expect, test } from 'vitest';
import { runtime } from '../../support/program.ts';
import { scratchFolder, useServer } from '../../support/server.ts';
import { expectRefusal, keyClient, newPentest, setUpOwner } from '../../support/tracker.ts';

const bin = scratchFolder();
const record = join(bin, 'record');
const opener = join(bin, process.platform === 'darwin' ? 'open' : 'xdg-open');
// The server's PATH holds only the stand-in and the runtime, so no real opener ever runs.
const env = {
  PATH: bin,
  DISPLAY: ':stand-in',
  WAYLAND_DISPLAY: undefined,
  SSH_CONNECTION: undefined,
  SVC_TAXII_LOCAL_OPEN: 'true',
};
const server = useServer(() => {
  const launcher = process.env.PATH.split(delimiter)
    .map((folder) => resolve(folder, runtime))
    .find(existsSync);
  symlinkSync(launcher, join(bin, runtime));
  return { env };
});

function installOpener(exitCode) {
  const script = `#!/bin/sh\nprintf '%s\\n' "$#" "$1" "$SVC_TAXII_LOCAL_OPEN" > '${record}'\nexit ${exitCode}\n`;
  writeFileSync(opener, script, { mode: 0o700 });
}

let owner: Awaited<ReturnType<typeof setUpOwner>>;
let pentest: Awaited<ReturnType<typeof newPentest>>;
beforeAll(async () => {
  owner = await setUpOwner(server);
  pentest = await newPentest(owner);
  for (const path of [
    'top.txt',
    'loot/$(id) a.txt',
    'loot/A.txt',
    'loot/a.txt',
    'loot/.directory',
    'loot/con/run.desktop',
  ])
    await owner.put(`${pentest.path}/files/write`, { path, content: path });
});
beforeEach(() => installOpener(0));

const reveal = (body?, client = owner) => client.send('POST', `${pentest.path}/files/reveal`, body);
const openedFolder = () => readFileSync(record, 'utf8').split('\n')[1];

test('the opener gets one private folder of read-only copies under safe names', async () => {
  expect((await reveal({ path: 'loot' })).body).toEqual({ path: 'loot', files: 5 });
  const folder = openedFolder();
  expect(readFileSync(record, 'utf8')).toBe(`1\n${folder}\n\n`);
  expect(dirname(folder)).toBe(join(server.dataDir, 'revealed'));
  expect(readdirSync(folder, { recursive: true }).sort()).toEqual([
    '$(id) a.txt',
    'A.txt',
    '_con',
    '_con/run.desktop.txt',
    '_directory',
    'a (2).txt',
  ]);
  expect(readFileSync(join(folder, 'a (2).txt'), 'utf8')).toBe('loot/a.txt');
  expect([folder, join(folder, 'A.txt')].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o400]);
});

test('a missing or failing opener is named, and leaves no copy', async () => {
  installOpener(3);
  await expectRefusal(reveal(), 409, /exit code 3/);
  rmSync(opener);
  await expectRefusal(reveal(), 409, /open is not installed/);
  expect(existsSync(join(server.dataDir, 'revealed'))).toBe(false);
});

test('it needs a folder, and is not for one-engagement keys', async () => {
  await expectRefusal(reveal({ path: 'top.txt' }), 400, /is a file/);
  await expectRefusal(reveal({ path: 'absent' }), 404, /not found/);
  await expectRefusal(
    reveal({}, await keyClient(server, owner, { pentest_id: pentest.id })),
    403,
    /one engagement/,
  );
});

test('a copy goes with the next reveal, with the server, or at the start after a kill', async () => {
  await reveal();
  const first = openedFolder();
  expect((await reveal()).body).toEqual({ path: '', files: 6 });
  expect([existsSync(first), existsSync(openedFolder())]).toEqual([false, true]);
  await server.kill('SIGKILL');
  await server.restart();
  expect(existsSync(openedFolder())).toBe(false);
  expect((await reveal()).status).toBe(200);
  await server.kill('SIGTERM');
  expect(existsSync(openedFolder())).toBe(false);
});

test('without a graphical session nothing is opened', async () => {
  Object.assign(env, { DISPLAY: undefined, SSH_CONNECTION: 'stand-in' });
  await server.restart();
  rmSync(record, { force: true });
  await expectRefusal(reveal(), 409, /no graphical session/);
  expect(existsSync(record)).toBe(false);
});

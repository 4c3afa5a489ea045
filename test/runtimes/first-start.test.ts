import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { copyEmptyDatabase } from '../support/databases.ts';
import { runProgram, scratchFolder, startServer } from '../support/server.ts';
import { basic, clientOf } from '../taxii/client.ts';

const KILL_BEFORE_PRINTING = `process.stdout.write = () => process.kill(process.pid, 'SIGKILL');`;

/** A data directory whose first server was killed just before it printed anything. */
async function killedAtFirstStart() {
  const [dataDir, script] = [scratchFolder(), join(scratchFolder(), 'kill.mjs')];
  writeFileSync(script, KILL_BEFORE_PRINTING);
  await copyEmptyDatabase(dataDir);
  const env = { NODE_OPTIONS: `--import ${script}` };
  const outcome = await runProgram(['serve', '--port', '0', '--data-dir', dataDir], { env, runtime: 'node' });
  expect(outcome).toMatchObject({ code: null, stdout: '' });
  return dataDir;
}

async function start(dataDir) {
  const server = await startServer({ dataDir, embedded: true });
  onTestFinished(() => server.stop());
  await server.program.waitFor(/setup_token: /);
  await expect.poll(() => readdirSync(dataDir)).not.toContain('first-password');
  return server;
}

test('a password that a killed server did not print is printed by the next, once', async () => {
  const server = await start(await killedAtFirstStart());
  const [, password] = /TAXII password: (\S+)/.exec(server.output());
  await server.restart();
  expect(server.program.output()).not.toContain('TAXII password');
  expect((await clientOf(server, basic('admin', password)).get('/taxii2/default/')).status).toBe(200);
});

test('it is not printed if another has been set since', async () => {
  const dataDir = await killedAtFirstStart();
  const change = ['account', 'passwd', '--username', 'admin', '--password', 'chosen-by-hand'];
  expect(await runProgram([...change, '--data-dir', dataDir], { program: 'taxii-cli' })).toMatchObject({
    code: 0,
  });
  const server = await start(dataDir);
  expect(server.output()).not.toContain('TAXII password');
  expect((await clientOf(server, basic('admin', 'chosen-by-hand')).get('/taxii2/default/')).status).toBe(200);
});

import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { projectRoot, scratchFolder } from '../../support/paths.ts';

const clone = scratchFolder();

test('npm start alone installs, builds, takes flags and stops on SIGTERM', async () => {
  const tracked = execFileSync('git', ['ls-files', '-z'], { cwd: projectRoot }).toString().split('\0');
  for (const file of tracked.filter(Boolean)) cpSync(join(projectRoot, file), join(clone, file));

  const env = { ...process.env, NODE_ENV: 'production' };
  const npm = spawn('npm', ['start', '--', '--port', '0'], { cwd: clone, env, detached: true });
  let output = '';
  for (const stream of [npm.stdout, npm.stderr]) stream.on('data', (chunk) => (output += chunk));
  let ended = false;
  const closed = once(npm, 'close').finally(() => (ended = true));
  onTestFinished(() => void (ended || process.kill(-(npm.pid as number), 'SIGKILL')));

  await expect.poll(() => ended || output.includes('listening on'), { timeout: 300_000 }).toBe(true);
  const [, url] = /listening on (\S+)/.exec(output) ?? expect.fail(output);
  expect(url).not.toContain(':9000');
  expect((await fetch(`${url}/taxii2/`)).status).toBe(200);
  expect(existsSync(join(clone, 'parapet-data/database'))).toBe(true);

  npm.kill('SIGTERM');
  expect(await closed).toEqual([0, null]);
  expect(output).toContain('stopping signal="SIGTERM"');
});

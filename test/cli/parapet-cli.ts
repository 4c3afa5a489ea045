import { spawn } from 'node:child_process';
import { copyFileSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { buildFolder } from '../support/paths.ts';
import { launcher } from '../support/program.ts';

const [command, ...launch] = launcher();

export const refusal = (code, cause) => ({ code, stderr: expect.stringMatching(cause) });

/** Runs a lone copy of the built program in `folder`. The line's words have spaces between. */
export function runCli(line, { url, key, pentest, folder, stdin = '' }) {
  const copy = join(folder, 'parapet-cli.js');
  if (!existsSync(copy)) copyFileSync(join(buildFolder, 'parapet-cli.js'), copy);
  const env = { SVC_URL: url, SVC_API_KEY: key, SVC_PENTEST: String(pentest) };
  const child = spawn(command, [...launch, 'parapet-cli.js', ...line.split(' ')], {
    cwd: folder,
    env: { PATH: process.env.PATH, HOME: folder, DENO_NO_UPDATE_CHECK: '1', ...env },
  });
  child.stdin.on('error', () => {}).end(stdin);
  const ended = new Promise((resolve, reject) => child.on('close', resolve).on('error', reject));
  return Promise.all([ended, child.stdout.toArray(), child.stderr.toArray()]).then(([code, out, errors]) => {
    const bytes = Buffer.concat(out);
    return { code, bytes, stdout: bytes.toString(), stderr: Buffer.concat(errors).toString() };
  });
}

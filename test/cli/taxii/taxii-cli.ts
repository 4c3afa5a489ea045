import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { buildFolder } from '../../support/paths.ts';
import { launcher, type ProgramOptions } from '../../support/program.ts';
import { runProgram, scratchFolder } from '../../support/server.ts';

export function scratchFile(name: string, content: string | Uint8Array) {
  const file = join(scratchFolder(), name);
  writeFileSync(file, content);
  return file;
}

/** `runProgram` ends a program whose input closes, so one that is fed a file is started here. */
export async function taxiiCli(args: string[], options: ProgramOptions & { stdin?: string } = {}) {
  const env = { DATABASE_URL: undefined, ...options.env };
  if (!options.stdin) return runProgram(args, { program: 'taxii-cli', ...options, env });
  const [command, ...rest] = launcher();
  const { status, stdout, stderr } = spawnSync(
    command,
    [...rest, join(buildFolder, 'taxii-cli.js'), ...args],
    {
      input: readFileSync(options.stdin),
      env: { PATH: process.env.PATH, DENO_NO_UPDATE_CHECK: '1', ...env },
      encoding: 'utf8',
    },
  );
  return { code: status, stdout, stderr };
}

/** The program, signed in to a server as its administrator. */
export function adminCli(server: { url: string }) {
  const run = (args: string[], options: Parameters<typeof taxiiCli>[1] = {}) =>
    taxiiCli(args, {
      ...options,
      env: { SVC_URL: server.url, SVC_USERNAME: 'admin', SVC_PASSWORD: 'admin-pass', ...options.env },
    });
  async function ok(...args: string[]) {
    const { code, stdout, stderr } = await run(args);
    expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
    return stdout;
  }
  return { run, ok, json: async (...args: string[]) => JSON.parse(await ok(...args, '--json')) };
}

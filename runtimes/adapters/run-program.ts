import { Buffer } from 'node:buffer';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:fs';
import { access, stat } from 'node:fs/promises';
import { basename, delimiter, isAbsolute, join, resolve } from 'node:path';
import process from 'node:process';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Environment } from '../../lib/config/environment.ts';
import type { ToolResult, ToolRun } from '../../lib/platform/tool-runner.ts';
import { HAS_PROCESS_GROUPS, signalGroup, startWatchdog } from './process-group.ts';

/** Enough for subfinder's table of its sources. */
const KEPT_ERROR_CHARACTERS = 16_000;
/** A process that left the group may hold the pipes open. */
const PIPE_DRAIN_MS = 2000;

export async function findProgram(program: string): Promise<string | undefined> {
  // A relative entry in PATH would run whatever lies in the current folder.
  const folders = (process.env.PATH ?? '').split(delimiter).filter(isAbsolute);
  const paths =
    program === basename(program) ? folders.map((folder) => join(folder, program)) : [resolve(program)];
  for (const path of paths.flatMap((each) => (HAS_PROCESS_GROUPS ? each : [`${each}.exe`, each]))) {
    const usable = access(path, constants.X_OK).then(async () => (await stat(path)).isFile());
    if (await usable.catch(() => false)) return path;
  }
  return undefined;
}

/** Resolves once no process of the program is left. */
export async function runIn(
  folder: string,
  path: string,
  run: Omit<ToolRun, 'program' | 'inputFiles' | 'credentials'>,
  variables: Environment,
): Promise<ToolResult> {
  const { args, maxOutputBytes, signal, graceMs, onText } = run;
  const watchdog = startWatchdog(folder);
  const child = spawn(path, args, {
    cwd: folder,
    detached: HAS_PROCESS_GROUPS,
    stdio: ['ignore', 'pipe', 'pipe'],
    // The tools take options from variables and from files under HOME, so they get neither of ours.
    env: {
      LC_ALL: 'C',
      ...variables,
      PATH: process.env.PATH,
      SystemRoot: process.env.SystemRoot,
      HOME: folder,
      XDG_CONFIG_HOME: folder,
    },
  });
  watchdog.watch(child);

  let killer: ReturnType<typeof setTimeout> | undefined;
  const interrupt = (): void => {
    if (killer) return;
    signalGroup(child, 'SIGINT');
    killer = setTimeout(() => signalGroup(child, 'SIGKILL'), graceMs);
  };
  signal?.addEventListener('abort', interrupt);
  if (signal?.aborted) interrupt();

  const printed: Buffer[] = [];
  let printedBytes = 0;
  let errors = '';
  child.stdout.on('data', (chunk: Buffer) => {
    onText?.(chunk.toString(), 'stdout');
    if (printedBytes > maxOutputBytes) return;
    printed.push(chunk);
    printedBytes += chunk.length;
    if (printedBytes > maxOutputBytes) interrupt();
  });
  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    onText?.(text, 'stderr');
    errors = (errors + text).slice(-KEPT_ERROR_CHARACTERS);
  });

  const drained = new Promise((done) => child.on('close', done));
  const [exitCode] = await once(child, 'exit').finally(() => {
    clearTimeout(killer);
    signal?.removeEventListener('abort', interrupt);
    signalGroup(child, 'SIGKILL');
    watchdog.release();
  });
  await Promise.race([drained, sleep(PIPE_DRAIN_MS, undefined, { ref: false })]);

  const output = Buffer.concat(printed);
  return {
    exitCode,
    output: output.subarray(0, maxOutputBytes),
    overflowed: output.length > maxOutputBytes,
    errors,
  };
}

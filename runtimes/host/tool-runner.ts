import { Buffer } from 'node:buffer';
import { spawn } from 'node:child_process';
import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { constants } from 'node:fs';
import { access, mkdtemp, open, rm, stat, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, delimiter, isAbsolute, join, resolve } from 'node:path';
import process from 'node:process';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ToolResult, ToolRun, ToolRunner } from '../../lib/platform/tool-runner.ts';
import { codeOf, unlessMissing } from './errors.ts';
import { HAS_PROCESS_GROUPS, signalGroup, startWatchdog } from './process-group.ts';

const KEPT_ERROR_CHARACTERS = 4000;
const FILE_CHECK_MS = 1000;
/** A process that left the group may hold the pipes open. */
const PIPE_DRAIN_MS = 2000;

async function findProgram(program: string): Promise<string | undefined> {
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

async function readUpTo(path: string, maxBytes: number): Promise<Buffer[]> {
  const file = await open(path).catch(unlessMissing);
  const chunks: Buffer[] = [];
  for await (const chunk of file?.createReadStream({ end: maxBytes }) ?? []) chunks.push(chunk);
  return chunks;
}

async function runIn(folder: string, path: string, run: ToolRun): Promise<ToolResult> {
  const { args, outputFile, maxOutputBytes, signal, graceMs, onText } = run;
  const watchdog = startWatchdog(folder);
  const child = spawn(path, args, {
    cwd: folder,
    detached: HAS_PROCESS_GROUPS,
    stdio: ['ignore', 'pipe', 'pipe'],
    // The tools take options from variables and from files under HOME, so they get neither of ours.
    env: {
      PATH: process.env.PATH,
      SystemRoot: process.env.SystemRoot,
      HOME: folder,
      XDG_CONFIG_HOME: folder,
      LC_ALL: 'C',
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
    if (outputFile || printedBytes > maxOutputBytes) return;
    printed.push(chunk);
    printedBytes += chunk.length;
    if (printedBytes > maxOutputBytes) interrupt();
  });
  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    onText?.(text, 'stderr');
    errors = (errors + text).slice(-KEPT_ERROR_CHARACTERS);
  });
  const fileCheck = setInterval(async () => {
    const written = outputFile ? await stat(join(folder, outputFile)).catch(() => undefined) : undefined;
    if (written && written.size > maxOutputBytes) interrupt();
  }, FILE_CHECK_MS);

  const drained = new Promise((done) => child.on('close', done));
  const [exitCode] = await once(child, 'exit').finally(() => {
    clearInterval(fileCheck);
    clearTimeout(killer);
    signal?.removeEventListener('abort', interrupt);
    signalGroup(child, 'SIGKILL');
    watchdog.release();
  });
  await Promise.race([drained, sleep(PIPE_DRAIN_MS, undefined, { ref: false })]);

  const output = Buffer.concat(
    outputFile ? await readUpTo(join(folder, outputFile), maxOutputBytes) : printed,
  );
  return {
    exitCode,
    output: output.subarray(0, maxOutputBytes),
    overflowed: output.length > maxOutputBytes,
    errors,
  };
}

export function createToolRunner(): ToolRunner {
  return {
    async run(run) {
      const path = await findProgram(run.program);
      if (!path) return undefined;
      const folder = await mkdtemp(join(tmpdir(), 'parapet-scan-'));
      try {
        for (const [name, content] of Object.entries(run.inputFiles ?? {}))
          await writeFile(join(folder, name), content);
        return await runIn(folder, path, run);
      } finally {
        await rm(folder, { recursive: true, force: true });
      }
    },
    async resolve(name) {
      try {
        return [...new Set((await lookup(name, { all: true })).map(({ address }) => address))];
      } catch (error) {
        if (['ENOTFOUND', 'ENODATA', 'EAI_AGAIN'].includes(String(codeOf(error)))) return [];
        throw error;
      }
    },
  };
}

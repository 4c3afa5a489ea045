import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { buildFolder, projectRoot, scratchFolder } from './paths.ts';

export const runtime = process.env.TEST_RUNTIME || 'node';

const guard = join(projectRoot, 'test/support/exit-with-parent.js');

/**
 * The command that runs a script. Unless `optimise` is set, WebAssembly (PGlite, and the HTTP parser of
 * `fetch`) is not optimised, since that costs more processor time than a short-lived program wins back.
 */
export function launcher({ runtime: name = runtime, optimise = false, heapMb = 0 } = {}): string[] {
  const v8Flags = optimise ? [] : ['--liftoff-only'];
  if (heapMb) v8Flags.push(`--max-old-space-size=${heapMb}`);
  const command = {
    node: [process.execPath, ...v8Flags],
    bun: ['bun'],
    deno: ['deno', 'run', '-A', ...v8Flags.map((flag) => `--v8-flags=${flag}`)],
  }[name];
  if (!command) throw new Error(`TEST_RUNTIME must be node, bun or deno, not ${name}`);
  return command;
}

export interface ProgramOptions {
  /** A file of the build, without its ending. The default is `parapet`. */
  program?: string;
  env?: Record<string, string | undefined>;
  /** The default is an empty folder. */
  cwd?: string;
  /** Run at full speed, as users do, at the price of a slower start. For benchmarks and large data. */
  optimise?: boolean;
  /** The limit of V8's heap, which otherwise follows the machine's memory. */
  heapMb?: number;
  /** In place of TEST_RUNTIME. */
  runtime?: string;
  /** A command to run the program under, such as `strace`. */
  under?: string[];
}

export interface Outcome {
  code: number | null;
  stdout: string;
  stderr: string;
}

export interface Program {
  pid: number;
  /** Both streams so far, as they arrived. */
  output(): string;
  clearOutput(): void;
  exited: Promise<Outcome>;
  /** Resolves when the output matches, and rejects if the program ends first. */
  waitFor(pattern: RegExp): Promise<RegExpExecArray>;
  signal(name: NodeJS.Signals): Promise<Outcome>;
}

/** Starts a built program under TEST_RUNTIME, untouched by the settings of whoever runs the tests. */
export function spawnProgram(args: string[], options: ProgramOptions = {}): Program {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(SVC_|AWS_|RUST_LOG$|NODE_)/.test(name),
  );
  const preload = (options.runtime ?? runtime) === 'node' ? '--import' : '--preload';
  const [command, ...rest] = [...(options.under ?? []), ...launcher(options), preload, guard];
  const child = spawn(command, [...rest, join(buildFolder, `${options.program ?? 'parapet'}.js`), ...args], {
    cwd: options.cwd ?? scratchFolder(),
    env: { ...Object.fromEntries(inherited), DENO_NO_UPDATE_CHECK: '1', ...options.env },
  });

  const text = { stdout: '', stderr: '', both: '' };
  const watchers = new Set<() => void>();
  for (const stream of ['stdout', 'stderr'] as const) {
    child[stream].setEncoding('utf8').on('data', (chunk) => {
      text[stream] += chunk;
      text.both += chunk;
      for (const watcher of watchers) watcher();
    });
  }
  const exited = new Promise<Outcome>((resolve, reject) => {
    child.on('error', reject);
    child.on('close', (code) => resolve({ code, stdout: text.stdout, stderr: text.stderr }));
  });

  return {
    pid: child.pid as number,
    output: () => text.both,
    clearOutput: () => void Object.assign(text, { stdout: '', stderr: '', both: '' }),
    exited,
    waitFor: (pattern) =>
      new Promise((resolve, reject) => {
        const watcher = () => {
          const match = pattern.exec(text.both);
          if (!match) return;
          watchers.delete(watcher);
          resolve(match);
        };
        watchers.add(watcher);
        watcher();
        exited.then(
          ({ code }) => reject(new Error(`The program ended with code ${code}:\n${text.both}`)),
          reject,
        );
      }),
    signal(name) {
      child.kill(name);
      return exited;
    },
  };
}

/** Runs a built program to its end. */
export function runProgram(args: string[], options: ProgramOptions = {}): Promise<Outcome> {
  return spawnProgram(args, options).exited;
}

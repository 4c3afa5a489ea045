import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder } from './paths.ts';

export interface Behaviour {
  output?: string;
  /** An address in the output, which each run replaces with the first of its last target. */
  findsEach?: string;
  /** What it prints for masscan's `--echo`, which is not recorded as a call. */
  echo?: string;
  errors?: string;
  exitCode?: number;
  /** Keep running, with a child process, after the output. */
  hang?: boolean;
  /** Hang only if an argument starts with this. */
  hangsAt?: string;
  /** Keep running until this file exists. */
  waitsFor?: string;
  /** Ignore SIGINT. */
  stubborn?: boolean;
}

/** A program to name in the `scan` or `pdf` settings in place of a real tool. */
export function standInTool(behaviour: Behaviour = {}) {
  const folder = scratchFolder();
  const path = join(folder, 'tool.cjs');
  const source = readFileSync(new URL('./stand-in-program.cjs', import.meta.url), 'utf8');
  writeFileSync(path, `#!${process.execPath}\n${source}`, { mode: 0o755 });
  writeFileSync(join(folder, 'calls.jsonl'), '');
  const behave = (next: Behaviour) => writeFileSync(join(folder, 'behaviour.json'), JSON.stringify(next));
  behave(behaviour);
  const calls = () =>
    readFileSync(join(folder, 'calls.jsonl'), 'utf8')
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line));
  return { path, behave, calls };
}

/** False also for a process that has ended but was not yet collected. */
export function isRunning(pid: number) {
  try {
    return !execFileSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' })
      .trim()
      .startsWith('Z');
  } catch (error) {
    if (error.status === 1) return false;
    throw error;
  }
}

import { type ChildProcess, spawn } from 'node:child_process';
import process from 'node:process';

export const HAS_PROCESS_GROUPS = process.platform !== 'win32';

/** Signals a child that leads its own group, and everything that it started. */
export function signalGroup(child: ChildProcess, signal: NodeJS.Signals): void {
  try {
    if (!HAS_PROCESS_GROUPS) child.kill(signal);
    else if (child.pid) process.kill(-child.pid, signal);
  } catch {
    // The group has already ended.
  }
}

// Reads a group id, then waits for a second line. The input ends without one only if the server died.
const WATCHDOG = 'read -r group; read -r _ || { kill -s KILL -- "-$group"; rm -rf -- "$1"; }';

export interface Watchdog {
  watch(child: ChildProcess): void;
  release(): void;
}

/**
 * A killed server cannot stop its tools, so a separate process does, and removes their folder.
 * It is given only a process id and a path of ours. On Windows, children end with their parent.
 */
export function startWatchdog(folder: string): Watchdog {
  if (!HAS_PROCESS_GROUPS) return { watch: () => {}, release: () => {} };
  const watchdog = spawn('/bin/sh', ['-c', WATCHDOG, 'watchdog', folder], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
    env: { PATH: '/usr/bin:/bin' },
  });
  for (const emitter of [watchdog, watchdog.stdin]) emitter.on('error', () => {});
  return {
    watch: ({ pid }) => void watchdog.stdin.write(`${pid}\n`),
    release: () => void watchdog.stdin.end('\n'),
  };
}

import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import type { TestServer } from '../support/server.ts';

/** Resident memory now (`VmRSS`) or at its highest (`VmHWM`), in bytes. Needs Linux. */
function memoryOf(pid: number, field: 'VmRSS' | 'VmHWM') {
  const status = readFileSync(`/proc/${pid}/status`, 'utf8');
  return Number(new RegExp(`${field}:\\s*(\\d+) kB`).exec(status)?.[1]) * 1024;
}

/** Undefined where there is no such process, or the system does not tell. */
export function peakMemory(pid: number | undefined) {
  return existsSync(`/proc/${pid}/status`) ? memoryOf(pid, 'VmHWM') : undefined;
}

/** Lets the peak start again from what the process holds now. */
export function forgetPeak(pid: number | undefined) {
  if (existsSync(`/proc/${pid}/clear_refs`)) writeFileSync(`/proc/${pid}/clear_refs`, '5');
}

/** How many bytes the server's memory grew by, at its peak, during `work`. */
export async function memoryGrowth(server: TestServer, work: () => Promise<unknown>) {
  // A process remembers its peak, and reuses the memory that an earlier round made it take.
  await server.restart();
  const before = memoryOf(server.pid, 'VmRSS');
  await work();
  return memoryOf(server.pid, 'VmHWM') - before;
}

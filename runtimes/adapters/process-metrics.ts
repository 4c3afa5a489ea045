import process from 'node:process';
import type { Metric } from '../../lib/monitoring/exposition.ts';

function single(name: string, type: Metric['type'], help: string, value: number): Metric {
  return { name, type, help, samples: [{ value }] };
}

export function processMetrics(): Metric[] {
  const { rss, heapUsed } = process.memoryUsage();
  const { user, system } = process.cpuUsage();
  return [
    single('process_resident_memory_bytes', 'gauge', 'Resident memory.', rss),
    single('parapet_heap_used_bytes', 'gauge', 'JavaScript heap in use.', heapUsed),
    single('process_cpu_seconds_total', 'counter', 'Processor time used.', (user + system) / 1e6),
    single('process_start_time_seconds', 'gauge', 'Start, in Unix time.', performance.timeOrigin / 1000),
  ];
}

import { setTimeout as sleep } from 'node:timers/promises';
import type { TrackerClient } from '../../lib/client/tracker.ts';
import type { Scan } from '../../lib/tracker/scans/schemas.ts';
import { PartialFailure } from '../terminal/failure.ts';
import type { Output } from '../terminal/output.ts';
import { align } from '../terminal/table.ts';
import { counted } from '../terminal/text.ts';
import { describeImport } from './import-text.ts';

const POLL_MS = 500;

export interface ScanContext {
  tracker: TrackerClient;
  pentest_id: number;
}

export function getScan({ tracker, pentest_id }: ScanContext, scan_id: number): Promise<Scan> {
  return tracker.call('GET /pentests/{pentest_id}/scans/{scan_id}', { pentest_id, scan_id });
}

export function printScan(scan: Scan, output: Output): void {
  const { done, total } = scan.progress;
  const tasks = scan.tasks.map(({ id, target, status, stopping, percent, error, result }) => [
    String(id),
    target,
    `${stopping ? 'stopping' : status}${status !== 'completed' && percent ? ` (${Math.floor(percent)}%)` : ''}`,
    error?.trim() ?? (result ? describeImport(result) : ''),
  ]);
  output.result(
    scan,
    `Scan ${scan.id} (${scan.tool} ${scan.profile}): ${scan.status}, ${done} of ${counted(total, 'task')} done`,
    ...(scan.waiting ? [`Waiting: ${scan.waiting}`] : []),
    ...align(tasks),
    ...scan.tasks.flatMap(({ target, left_out }) =>
      left_out.map((sentence) => `Left out of ${target}: ${sentence}`),
    ),
  );
}

export async function waitForScan(context: ScanContext, first: Scan, output: Output): Promise<void> {
  let scan = first;
  let reason: string | null = null;
  while (scan.status === 'queued' || scan.status === 'running') {
    if (scan.waiting && scan.waiting !== reason) output.note(`Waiting: ${scan.waiting}`);
    reason = scan.waiting;
    output.progress(
      `Scanning (${Math.floor(scan.progress.percent)}%)`,
      'task',
      scan.progress.done,
      scan.progress.total,
    );
    await sleep(POLL_MS);
    scan = await getScan(context, scan.id);
  }
  printScan(scan, output);
  const { by_status, total } = scan.progress;
  if (scan.status === 'cancelled') throw new Error(`Scan ${scan.id} was cancelled`);
  if (scan.status === 'failed') throw new Error(`Scan ${scan.id} failed`);
  if (scan.status === 'skipped')
    throw new PartialFailure(`Scan ${scan.id} completed no task: each was skipped`);
  if (by_status.completed < total)
    throw new PartialFailure(`Scan ${scan.id} completed ${by_status.completed} of ${counted(total, 'task')}`);
}

import { Refusal } from '../../../core/refusal.ts';
import { readReport } from '../../imports/read/formats.ts';
import type { ScannerReport } from '../../imports/scanner-report.ts';
import { tools } from '../tools/index.ts';
import type { Attempt } from './attempt.ts';

export interface Reading {
  /** Undefined when the tool found nothing. */
  report?: ScannerReport;
  /** Why the output could not be read. */
  problem?: string;
}

export async function readOutput({ task, plan }: Attempt, output: Uint8Array): Promise<Reading> {
  if (output.every((byte) => byte <= 0x20)) return {};
  try {
    const { report } = await readReport(output, tools[task.tool].format);
    // The tool was given only addresses, so it does not know the name.
    if (plan?.name) for (const host of report.hosts) host.targetNames = [plan.name];
    return { report };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { problem: `${task.tool}'s output could not be read: ${error.message}` };
  }
}

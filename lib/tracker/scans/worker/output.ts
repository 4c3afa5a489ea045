import { Refusal } from '../../../http/errors.ts';
import { readReport } from '../../imports/formats.ts';
import type { Report } from '../../imports/report.ts';
import { tools } from '../tools/index.ts';
import type { Attempt } from './attempt.ts';

export interface Reading {
  /** Undefined when the tool found nothing. */
  report: Report | undefined;
  /** Why an output could not be read. */
  problem: string | undefined;
}

function isBlank(output: Uint8Array): boolean {
  return output.every((byte) => byte <= 0x20);
}

/** Makes one report of an attempt's runs. */
export async function readOutputs({ task, outputs, plan }: Attempt): Promise<Reading> {
  const reports: Report[] = [];
  let problem: string | undefined;
  for (const output of outputs.filter((each) => !isBlank(each))) {
    try {
      reports.push((await readReport(output, tools[task.tool].format)).report);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      problem = `${task.tool}'s output could not be read: ${error.message}`;
    }
  }
  if (reports.length === 0) return { report: undefined, problem };
  const hosts = reports.flatMap((report) => report.hosts);
  // The tool was given only addresses, so it does not know the name.
  if (plan?.name) for (const host of hosts) host.targetNames = [plan.name];
  const report = {
    hosts,
    probed: reports.flatMap(({ probed }) => probed ?? []),
    subdomains: reports.flatMap(({ subdomains }) => subdomains ?? []),
    warnings: reports.flatMap(({ warnings }) => warnings),
  };
  return { report, problem };
}

import { isProposal, type Proposal } from '../../lib/client/tracker.ts';
import type { BulkResult, Finding } from '../../lib/tracker/findings/schemas.ts';
import type { Options } from '../terminal/command.ts';
import type { Output } from '../terminal/output.ts';
import { counted } from '../terminal/text.ts';

// A key that can only propose changes gets 202. Its change must then not be printed as done.

export const PROPOSED = 'Proposed, and waits for a person';
export const REASON_OPTION: Options = { '--reason <text>': 'Why; shown if the change becomes a proposal' };

export function describeProposed({ id, summary, finding_ref }: Proposal): string {
  return `${PROPOSED}: ${summary} (${finding_ref}, proposal ${id})`;
}

/** JSON alone would be easy to take for success, so proposals are also noted on standard error. */
function print(output: Output, reply: unknown, done: string[], waiting: string[]): void {
  output.result(reply, ...done, ...waiting);
  if (output.json) for (const line of waiting) output.note(line);
}

/** Prints `done`, unless the reply is a proposal. */
export function printOutcome(output: Output, reply: unknown, done: string): void {
  if (isProposal(reply)) print(output, reply, [], [describeProposed(reply)]);
  else output.result(reply, done);
}

/** `verb` is such as "Changed". */
export function printBulkOutcome(output: Output, result: BulkResult, verb: string, noun: string): void {
  const { updated, proposals } = result;
  const done = updated > 0 ? [`${verb} ${counted(updated, noun)}`] : [];
  const waiting = `${PROPOSED}: proposal${proposals.length > 1 ? 's' : ''} ${proposals.join(' ')}`;
  if (proposals.length > 0) print(output, result, done, [waiting]);
  else output.result(result, done[0] ?? 'Nothing changed');
}

/** A key that can only propose creates a draft, and the status that it asked for becomes a proposal. */
export function printCreated(output: Output, finding: Finding): void {
  const { ref, status, proposals } = finding;
  const created = `Created finding ${ref}${status === 'draft' ? ' as a draft' : ''}`;
  print(output, finding, [created], proposals > 0 ? [`${PROPOSED}: the status of ${ref}`] : []);
}

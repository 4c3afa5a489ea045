import { isProposal } from '../../lib/client/tracker.ts';
import { oneOf } from '../../lib/formats/text/words.ts';
import type { OccurrenceChanges } from '../../lib/tracker/findings/occurrences/schemas.ts';
import type { BulkResult, Finding } from '../../lib/tracker/findings/schemas.ts';
import { evidencePrintings, occurrenceStates } from '../../lib/tracker/vocabularies.ts';
import type { Command, Input, Options } from '../terminal/command.ts';
import { UsageError } from '../terminal/failure.ts';
import type { Output } from '../terminal/output.ts';
import { RESULTS } from './finding-input.ts';
import { fieldsOf } from './listing.ts';
import { longText } from './long-text.ts';
import { type ChosenPlaces, choosePlaces, pathOf } from './occurrence-lookup.ts';
import { printBulkOutcome, REASON_OPTION } from './outcome.ts';
import type { Workspace } from './workspace.ts';

const OPERANDS = '<id|ref> [...ids|locations]';
const COMMON_OPTIONS: Options = {
  '--note <text>': "The team's note; in a retest, the client will read it",
  '--waiting': "With a finding's ref alone: all its places that wait",
  ...REASON_OPTION,
};

async function changesOf(input: Input): Promise<OccurrenceChanges> {
  const evidence = await longText(input, 'evidence');
  const resets = input.flag('scanner-evidence');
  if (resets && evidence !== undefined)
    throw new UsageError('Give --evidence or --scanner-evidence, not both');
  const printing = input.text('print-evidence');
  return {
    ...fieldsOf(input, 'state', 'retest-result', 'note', 'later-evidence', 'print-evidence'),
    ...(printing === 'default' && { print_evidence: null }),
    // Empty text hides the scanner's evidence, and null restores it.
    ...((resets || evidence !== undefined) && { evidence: evidence ?? null }),
  };
}

async function send(
  workspace: Workspace,
  choice: ChosenPlaces,
  changes: OccurrenceChanges,
  reason?: string,
): Promise<BulkResult> {
  const { tracker, pentestId } = workspace;
  if (changes.evidence === undefined)
    return tracker.call('POST /pentests/{pentest_id}/occurrences/bulk', {
      pentest_id: choice.finding?.pentest_id ?? (await pentestId()),
      body: { ...changes, occurrence_ids: choice.ids, reason },
    });
  if (choice.ids.length > 1 || reason !== undefined)
    throw new UsageError('Evidence is changed for one place at a time, and without --reason');
  const reply = await tracker.call('PATCH /findings/{finding_id}/occurrences/{occurrence_id}', {
    ...(await pathOf(workspace, choice)),
    body: changes,
  });
  return isProposal(reply) ? { updated: 0, proposals: [reply.id] } : { updated: 1, proposals: [] };
}

/** Changing places can change their finding's status, which is easy to miss. */
async function noteFindingChanges({ tracker }: Workspace, before: Finding, output: Output): Promise<void> {
  const now = await tracker.call('GET /findings/{finding_id}', { finding_id: before.id });
  for (const field of ['status', 'retest_result', 'review'] as const)
    if (now[field] !== before[field]) output.note(`The ${field} of ${now.ref} is now ${now[field]}`);
  if (now.status === 'draft') output.note(`${now.ref} is a draft; "finding edit --status open" accepts it`);
}

function changePlaces(verb: string, decision: OccurrenceChanges = {}): Command<Workspace>['run'] {
  return async (input, output, connect) => {
    const changes = { ...(await changesOf(input)), ...decision };
    if (Object.keys(changes).length === 0) throw new UsageError('Give a field to change, such as --state');
    const workspace = await connect();
    const choice = await choosePlaces(workspace, input.operands, input.flag('waiting'));
    const result = await send(workspace, choice, changes, input.text('reason'));
    printBulkOutcome(output, result, verb, 'place');
    if (choice.finding && result.updated > 0) await noteFindingChanges(workspace, choice.finding, output);
  };
}

export const occurrenceChangeCommands: Command<Workspace>[] = [
  {
    name: 'occurrence confirm',
    operands: OPERANDS,
    summary: 'Confirm places, named by their ids or by a ref and locations',
    options: COMMON_OPTIONS,
    examples: ['12 13', 'ACME-007 192.0.2.10:443/tcp', 'ACME-007 --waiting'],
    run: changePlaces('Confirmed', { state: 'confirmed' }),
  },
  {
    name: 'occurrence dismiss',
    operands: OPERANDS,
    summary: 'Dismiss places as false positives',
    options: COMMON_OPTIONS,
    examples: ['14 --note "The fix is backported"'],
    run: changePlaces('Dismissed', { state: 'false_positive' }),
  },
  {
    name: 'occurrence edit',
    operands: OPERANDS,
    summary: "Change places' state, retest result, note or evidence",
    options: {
      '--state <state>': oneOf(occurrenceStates),
      '--retest-result <result>': RESULTS,
      '--later-evidence <answer>': 'accept or decline what a later import offers',
      '--evidence <text>':
        "Markdown for the client in place of the scanner's, for one place; an empty value shows none",
      '--evidence-file <file>': 'The same from a file; - is standard input',
      '--scanner-evidence': "Return to the scanner's evidence",
      '--print-evidence <amount>': `How much of it the report prints: ${oneOf([...evidencePrintings, 'default'])}`,
      ...COMMON_OPTIONS,
    },
    examples: [
      'ACME-007 192.0.2.10:443/tcp --retest-result fixed --note "Patched"',
      '12 13 --later-evidence accept',
      '12 --evidence-file trimmed.md',
      '12 13 --print-evidence whole',
    ],
    run: changePlaces('Changed'),
  },
];

import { isProposal } from '../../lib/client/tracker.ts';
import type { Command, Input } from '../terminal/command.ts';
import { UsageError } from '../terminal/failure.ts';
import { IF_MATCH_OPTION, ifMatchOf } from './etag.ts';
import { FINDING_OPTIONS, findingFieldsOf, RESULTS } from './finding-input.ts';
import { LOCATION_OPTIONS, locationChangesOf, withLocationsChanged } from './finding-locations.ts';
import { findFinding, findFindings } from './finding-lookup.ts';
import { printBulkOutcome, printOutcome, REASON_OPTION } from './outcome.ts';
import type { Workspace } from './workspace.ts';

const BULK = 'POST /pentests/{pentest_id}/findings/bulk';
const BULK_FIELDS = ['status', 'severity', 'assignee', 'review', 'retest_result', 'fields'];

/** Only the call for many findings takes a reason. */
function isBulk(input: Input): boolean {
  return input.operands.length > 1 || input.flag('reason');
}

export const findingChangeCommands: Command<Workspace>[] = [
  {
    name: 'finding edit',
    operands: '<...findings>',
    summary: 'Change the given fields of one finding or many; an empty value clears one',
    options: {
      ...FINDING_OPTIONS,
      ...LOCATION_OPTIONS,
      '--retest-result <result>': RESULTS,
      ...REASON_OPTION,
      ...IF_MATCH_OPTION,
    },
    examples: [
      'ACME-007 --status fixed',
      'ACME-007 ACME-008 ACME-012 --status open --review in_review',
      'ACME-007 --add-location 192.0.2.11:443/tcp --remove-location 192.0.2.10:443/tcp',
      'ACME-007 --field likelihood=High --field ticket=',
      'ACME-007 --assignee "" --remediation-file - < fix.md',
    ],
    async run(input, output, connect) {
      const [body, headers] = [await findingFieldsOf(input), ifMatchOf(input)];
      const moves = locationChangesOf(input);
      const fields = Object.keys({ ...body, ...moves });
      if (fields.length === 0) throw new UsageError('Give a field to change, such as --status');
      if (isBulk(input) && (headers || fields.some((field) => !BULK_FIELDS.includes(field))))
        throw new UsageError(
          'With several findings or --reason, give only --status, --severity, --assignee, --review, --retest-result or --field',
        );
      const workspace = await connect();
      if (isBulk(input)) {
        const { pentest_id, finding_ids } = await findFindings(workspace, input.operands);
        const changes = { ...body, finding_ids, reason: input.text('reason') };
        const result = await workspace.tracker.call(BULK, { pentest_id, body: changes });
        return printBulkOutcome(output, result, 'Changed', 'finding');
      }
      const { id: finding_id, ref, review } = await findFinding(workspace, input.operands[0]);
      const edit = { finding_id, body, headers };
      const reply = await workspace.tracker.call(
        'PATCH /findings/{finding_id}',
        moves ? await withLocationsChanged(workspace, edit, moves) : edit,
      );
      printOutcome(output, reply, `Changed finding ${ref}`);
      if (review === 'approved' && !body.review && reply.review === 'in_review')
        output.note(`The edit ended the approval of ${ref}`);
    },
  },
  {
    name: 'finding delete',
    operands: '<...findings>',
    summary: 'Delete findings; "finding restore" brings one back',
    options: { '--yes': 'Confirm (required)', ...REASON_OPTION },
    examples: ['ACME-007 --yes', 'ACME-007 ACME-008 --yes'],
    async run(input, output, connect) {
      if (!input.flag('yes')) throw new UsageError('This deletes each finding named; add --yes to confirm');
      const workspace = await connect();
      if (isBulk(input)) {
        const { pentest_id, finding_ids } = await findFindings(workspace, input.operands);
        const body = { finding_ids, delete: true, reason: input.text('reason') };
        const result = await workspace.tracker.call(BULK, { pentest_id, body });
        return printBulkOutcome(output, result, 'Deleted', 'finding');
      }
      const finding = await findFinding(workspace, input.operands[0]);
      const reply = await workspace.tracker.call('DELETE /findings/{finding_id}', { finding_id: finding.id });
      printOutcome(output, isProposal(reply) ? reply : finding, `Deleted finding ${finding.ref}`);
    },
  },
];

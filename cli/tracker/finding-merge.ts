import type { ItemOf } from '../../lib/client/tracker.ts';
import type { Command } from '../terminal/command.ts';
import { align } from '../terminal/table.ts';
import { counted } from '../terminal/text.ts';
import { findFinding, findFindings } from './finding-lookup.ts';
import { collect, indented, queryOf, spaced } from './listing.ts';
import { printOutcome, REASON_OPTION } from './outcome.ts';
import type { Workspace } from './workspace.ts';

const GROUPS = 'GET /pentests/{pentest_id}/findings/groups';

function describe({ reason, label, findings }: ItemOf<typeof GROUPS>): string[] {
  const rows = findings.map(({ ref, severity, status, source, title }) => [
    ref,
    severity,
    status,
    source ?? '',
    title,
  ]);
  return [`${reason}: ${label}`, ...indented(align(rows))];
}

export const findingMergeCommands: Command<Workspace>[] = [
  {
    name: 'finding groups',
    summary: 'Suggest findings to merge, with the one to keep first',
    options: {
      '--status <list>': 'Among findings with these statuses (default: draft,open)',
      '--titles': "Show each finding's title, to check a group before you merge it",
    },
    examples: ['', '--titles'],
    async run(input, output, connect) {
      const { tracker, pentestId } = await connect();
      const query = queryOf(input, 'status');
      const groups = await collect(tracker.items(GROUPS, { pentest_id: await pentestId(), query }));
      if (input.flag('titles') && !output.json && groups.length > 0)
        return output.lines(spaced(groups.map(describe)));
      output.table('group', groups, {
        REASON: (group) => group.reason,
        LABEL: (group) => group.label,
        FINDINGS: (group) => group.findings.map(({ ref }) => ref).join(' '),
      });
    },
  },
  {
    name: 'finding merge',
    operands: '<finding> <...others>',
    summary: 'Merge the others into the first, which keeps its write-up',
    options: REASON_OPTION,
    examples: ['ACME-007 ACME-008 ACME-012'],
    async run(input, output, connect) {
      const [typed, ...others] = input.operands;
      const workspace = await connect();
      const { id: finding_id, ref } = await findFinding(workspace, typed);
      const { finding_ids: from } = await findFindings(workspace, others);
      const body = { from, reason: input.text('reason') };
      const reply = await workspace.tracker.call('POST /findings/{finding_id}/merge', { finding_id, body });
      printOutcome(output, reply, `Merged ${counted(from.length, 'finding')} into ${ref}`);
    },
  },
];

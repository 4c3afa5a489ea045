import { ApiError } from '../../lib/client/http.ts';
import type { Proposal } from '../../lib/client/tracker.ts';
import { oneOf } from '../../lib/formats/text/words.ts';
import { proposalKinds, proposalStatuses } from '../../lib/tracker/vocabularies.ts';
import type { Command } from '../terminal/command.ts';
import { counted } from '../terminal/text.ts';
import { destinationOf, downloadOptions, saveDownload } from './download.ts';
import { describeChange } from './field-changes.ts';
import { findFinding } from './finding-lookup.ts';
import { authorOf, collect, idOf, labelled, queryOf, section, spaced } from './listing.ts';
import type { Workspace } from './workspace.ts';

function proposalId(typed?: string): number {
  return idOf(typed, 'proposal list');
}

/** In the chosen engagement, or in any if none is chosen. */
async function findProposal({ tracker, pentestId, hasPentest }: Workspace, id: number): Promise<Proposal> {
  const proposal = await tracker.call('GET /proposals/{proposal_id}', { proposal_id: id });
  if (!hasPentest || proposal.pentest_id === (await pentestId())) return proposal;
  throw new ApiError(404, `No proposal ${id} in this engagement`);
}

function describe(proposal: Proposal): string[] {
  const { id, status, decided_by, decided_at, outdated } = proposal;
  const isPending = status === 'pending';
  return [
    `Proposal ${id}: ${proposal.summary}`,
    ...labelled({
      Finding: `${proposal.finding_ref} ${proposal.finding_title}`,
      Status: isPending ? status : `${status} ${decided_at} by ${decided_by}`,
      Proposed: `${proposal.created_at} by ${authorOf(proposal.username, proposal.key_name)}`,
      Reason: proposal.reason,
      Outdated:
        outdated.length > 0 ? `${outdated.join(', ')} changed since; accepting needs --overwrite` : null,
      File: isPending && proposal.kind === 'attach' ? `see "proposal download ${id}"` : null,
    }),
    ...section('Changes to the finding as it is now', proposal.changes.flatMap(describeChange)),
  ];
}

function decideProposals(decision: 'accept' | 'reject', verb: string): Command<Workspace>['run'] {
  return async (input, output, connect) => {
    const proposal_ids = [...new Set(input.operands.map(proposalId))];
    const workspace = await connect();
    const { tracker } = workspace;
    const { id: proposal_id, pentest_id } = await findProposal(workspace, proposal_ids[0] ?? 0);
    // A key for one engagement may withdraw its own, but not by the call for many.
    if (decision === 'reject' && proposal_ids.length === 1) {
      await tracker.call('POST /proposals/{proposal_id}/reject', { proposal_id });
    } else {
      const body = { proposal_ids, decision, overwrite: input.flag('overwrite') };
      await tracker.call('POST /pentests/{pentest_id}/proposals/bulk', { pentest_id, body });
    }
    output.result({ updated: proposal_ids.length }, `${verb} ${counted(proposal_ids.length, 'proposal')}`);
  };
}

export const proposalCommands: Command<Workspace>[] = [
  {
    name: 'proposal list',
    operands: '[finding]',
    summary: 'List the changes that keys have proposed',
    options: {
      '--status <list>': `${oneOf(proposalStatuses)} (default: pending)`,
      '--kind <list>': oneOf(proposalKinds),
      '--diff': 'Show each in full, with what it would change',
    },
    examples: ['', 'ACME-007 --diff'],
    async run(input, output, connect) {
      const [typed] = input.operands;
      const workspace = await connect();
      const finding = typed === undefined ? undefined : await findFinding(workspace, typed);
      const proposals = await collect(
        workspace.tracker.items('GET /pentests/{pentest_id}/proposals', {
          pentest_id: finding?.pentest_id ?? (await workspace.pentestId()),
          query: { ...queryOf(input, 'status', 'kind'), finding_id: finding?.id },
        }),
      );
      if (input.flag('diff') && !output.json && proposals.length > 0)
        return output.lines(spaced(proposals.map(describe)));
      output.table('proposal', proposals, {
        ID: (proposal) => proposal.id,
        REF: (proposal) => proposal.finding_ref,
        STATUS: (proposal) => proposal.status,
        OUTDATED: (proposal) => proposal.outdated.length > 0,
        BY: (proposal) => authorOf(proposal.username, proposal.key_name),
        SUMMARY: (proposal) => proposal.summary,
      });
    },
  },
  {
    name: 'proposal view',
    operands: '<id>',
    summary: 'Show a proposal, with what it would change',
    examples: ['5'],
    async run(input, output, connect) {
      const id = proposalId(input.operands[0]);
      const proposal = await findProposal(await connect(), id);
      if (output.json) output.result(proposal);
      else output.lines(describe(proposal));
    },
  },
  {
    name: 'proposal download',
    operands: '<id>',
    summary: 'Fetch the file that a proposal would attach',
    options: downloadOptions('proposal-ID'),
    examples: ['5 -o shot.png'],
    async run(input, output, connect) {
      const proposal_id = proposalId(input.operands[0]);
      const destination = destinationOf(input, `proposal-${proposal_id}`);
      const workspace = await connect();
      await findProposal(workspace, proposal_id);
      const response = await workspace.tracker.send('GET /proposals/{proposal_id}/download', { proposal_id });
      await saveDownload(response, destination, output);
    },
  },
  {
    name: 'proposal accept',
    operands: '<...ids>',
    summary: 'Carry out proposals, all or none',
    options: { '--overwrite': 'Also where someone has changed the same field since' },
    examples: ['5 6 7'],
    run: decideProposals('accept', 'Accepted'),
  },
  {
    name: 'proposal reject',
    operands: '<...ids>',
    summary: 'Reject proposals, or withdraw one of your own',
    examples: ['8'],
    run: decideProposals('reject', 'Rejected'),
  },
];

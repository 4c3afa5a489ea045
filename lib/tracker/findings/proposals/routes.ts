import { z } from 'zod';
import { BYTES_TYPE, fileResponse } from '../../files/download.ts';
import { operation } from '../../operations/definition.ts';
import { requireVersion } from '../../operations/etag.ts';
import { pageOf } from '../../operations/lists.ts';
import { getProposal, getProposedFile, listProposals, requireProposalsSeen } from './reading.ts';
import { acceptance, decisionInput, proposalQuery, proposalSchema } from './schemas.ts';
import { acceptProposals, rejectProposals } from './service.ts';

export const proposalOperations = [
  operation({
    route: 'GET /pentests/{pentest_id}/proposals',
    summary: 'List the changes that keys have proposed',
    role: 'viewer',
    query: proposalQuery,
    reply: pageOf(proposalSchema),
    handle: ({ sql, pentest, query }) => listProposals(sql, pentest.id, query),
  }),
  operation({
    route: 'POST /pentests/{pentest_id}/proposals/bulk',
    summary: 'Accept or reject many proposals',
    role: 'member',
    agents: false,
    dropsFiles: true,
    body: decisionInput,
    reply: z.object({ updated: z.int() }),
    async handle({ sql, caller, body: { proposal_ids: ids, decision, overwrite, seen } }) {
      if (seen) await requireProposalsSeen(sql, ids, seen);
      await (decision === 'accept'
        ? acceptProposals(sql, caller, ids, overwrite)
        : rejectProposals(sql, caller, ids));
      return { updated: new Set(ids).size };
    },
  }),
  operation({
    route: 'GET /proposals/{proposal_id}',
    summary: 'Get a proposal, with what it would change',
    role: 'viewer',
    reply: proposalSchema,
    handle: ({ sql, params }) => getProposal(sql, params.proposal_id),
  }),
  operation({
    route: 'GET /proposals/{proposal_id}/download',
    summary: 'Download the file that a proposal would attach',
    role: 'viewer',
    download: BYTES_TYPE,
    handle: async ({ sql, host, params }) =>
      fileResponse(host.files, await getProposedFile(sql, params.proposal_id)),
  }),
  operation({
    route: 'POST /proposals/{proposal_id}/accept',
    summary: 'Accept a proposal',
    role: 'member',
    agents: false,
    dropsFiles: true,
    body: acceptance,
    reply: proposalSchema,
    async handle({ sql, caller, params, body, request }) {
      const { id, etag } = await getProposal(sql, params.proposal_id);
      requireVersion(request, `What proposal ${id} would change`, etag);
      await acceptProposals(sql, caller, [params.proposal_id], body.overwrite);
      return getProposal(sql, params.proposal_id);
    },
  }),
  operation({
    route: 'POST /proposals/{proposal_id}/reject',
    summary: 'Reject a proposal, or withdraw your own',
    role: 'member',
    dropsFiles: true,
    reply: proposalSchema,
    async handle({ sql, caller, params }) {
      await rejectProposals(sql, caller, [params.proposal_id]);
      return getProposal(sql, params.proposal_id);
    },
  }),
];

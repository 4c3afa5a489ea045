import { z } from 'zod';
import { documents } from '../../../http/work-queues.ts';
import { requesterOf } from '../../operations/caller.ts';
import { operation } from '../../operations/definition.ts';
import type { ReportCall } from '../content/read.ts';
import { withDraft } from '../draft.ts';
import { offload } from '../tasks.ts';
import { withoutDamagedWebp } from './damaged-webp.ts';
import { findProblems } from './find.ts';
import type { Problems } from './problem.ts';
import { checkListSchema, checkQuery, waiverInput } from './schemas.ts';
import { toChecks } from './showing.ts';
import { waive, withdrawWaiver, withWaivers } from './waivers.ts';

function currentProblems(call: ReportCall): Promise<Problems> {
  return withDraft(call, async (draft) => {
    const { content } = await withoutDamagedWebp(call, draft);
    return findProblems(call, {
      content,
      template: await offload(call, 'summarizeTemplate', draft.template),
    });
  });
}

export const reportCheckOperations = [
  operation({
    route: 'GET /pentests/{pentest_id}/report/checks',
    summary: 'List what should be mended before the report is sent',
    role: 'viewer',
    query: checkQuery,
    reply: checkListSchema,
    heavy: true,
    async handle(call) {
      const { kind, page, page_size } = call.query;
      const problems = await currentProblems(call);
      const { standing, waived } = await withWaivers(call.sql, call.caller, call.pentest.id, problems);
      const chosen = [...standing, ...waived].filter((check) => kind?.includes(check.kind) ?? true);
      return {
        items: toChecks(chosen.slice((page - 1) * page_size, page * page_size), problems, call.peer.baseUrl),
        total: chosen.length,
        page,
        page_size,
        standing: standing.length,
      };
    },
  }),
  operation({
    route: 'POST /pentests/{pentest_id}/report/waivers',
    summary: 'Waive checks of the report, with a reason',
    role: 'member',
    agents: false,
    body: waiverInput,
    reply: z.object({ updated: z.int().describe('How many were not waived before') }),
    prepare: (call) =>
      documents.take(call.db, requesterOf(call), () => currentProblems({ ...call, sql: call.db })),
    handle: ({ sql, caller, pentest, prepared, body }) =>
      waive(sql, pentest.id, caller.user.username, prepared, body),
  }),
  operation({
    route: 'DELETE /pentests/{pentest_id}/report/waivers/{waiver_id}',
    summary: 'Withdraw a waiver, so that its check stands again',
    role: 'member',
    agents: false,
    handle: ({ sql, params }) => withdrawWaiver(sql, params.waiver_id),
  }),
];

import { checkedChanges, seenField } from '../../formats/input/seen.ts';
import { operation } from '../operations/definition.ts';
import { pageOf } from '../operations/lists.ts';
import { phaseChanges, phaseInput, phaseQuery, phaseSchema } from './schemas.ts';
import { createPhase, deletePhase, getPhase, listPhases, updatePhase } from './service.ts';

export const phaseOperations = [
  operation({
    route: 'GET /pentests/{pentest_id}/phases',
    summary: "List an engagement's phases",
    role: 'viewer',
    query: phaseQuery,
    reply: pageOf(phaseSchema),
    handle: ({ sql, pentest, query }) => listPhases(sql, pentest.id, query),
  }),
  operation({
    route: 'POST /pentests/{pentest_id}/phases',
    summary: 'Add a phase',
    role: 'member',
    body: phaseInput,
    reply: phaseSchema,
    status: 201,
    handle: ({ sql, pentest, body }) => createPhase(sql, pentest.id, body),
  }),
  operation({
    route: 'PATCH /pentests/{pentest_id}/phases/{phase_id}',
    summary: 'Change or move a phase',
    role: 'member',
    body: phaseChanges.safeExtend(seenField),
    reply: phaseSchema,
    handle: async ({ sql, pentest, params, body }) =>
      updatePhase(
        sql,
        pentest.id,
        params.phase_id,
        await checkedChanges(body, () => getPhase(sql, params.phase_id)),
      ),
  }),
  operation({
    route: 'DELETE /pentests/{pentest_id}/phases/{phase_id}',
    summary: 'Remove a phase',
    role: 'member',
    handle: ({ sql, pentest, params }) => deletePhase(sql, pentest.id, params.phase_id),
  }),
];

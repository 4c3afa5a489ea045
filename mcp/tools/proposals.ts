import { z } from 'zod';
import type { Proposal } from '../../lib/client/tracker.ts';
import { proposalStatuses } from '../../lib/tracker/vocabularies.ts';
import { CallError, PartlyDone, tool } from '../tool.ts';
import { view } from '../untrusted.ts';
import { findingId, id, number, word } from './fields.ts';
import { changeLines } from './history.ts';
import { pageOf, paging, toPage } from './paging.ts';

const LIST = 'GET /pentests/{pentest_id}/proposals';
const READ = 'GET /proposals/{proposal_id}';
const REJECT = 'POST /proposals/{proposal_id}/reject';
const MAX_WITHDRAWN = 500;

export const PROPOSED = 'proposed, waits for a person';

/** Added to the result of a write that the server turned into a proposal. */
export const proposedFields = { outcome: word.optional(), proposal_id: number.optional() };

export function proposed({ id }: Proposal): { outcome: string; proposal_id: number } {
  return { outcome: `${PROPOSED}; nothing has changed yet`, proposal_id: id };
}

const proposal = view({ id: number, ref: word, status: word }, [
  'key_name',
  'summary',
  'reason',
  'changes',
  'outdated',
]);

export const proposalTools = [
  tool({
    name: 'list_proposals',
    description: 'List proposed changes, by default those that wait for a person.',
    routes: [LIST],
    input: { finding_id: findingId.optional(), status: z.enum(proposalStatuses).optional(), ...paging },
    output: pageOf(proposal.schema),
    async run({ finding_id: name, ...query }, api, refs) {
      const finding_id = name === undefined ? undefined : await refs.finding(name);
      return toPage(await api.call(LIST, { query: { ...query, finding_id } }), (row) =>
        proposal.of({
          ...row,
          ref: row.finding_ref,
          changes: changeLines(row.changes),
        }),
      );
    },
  }),
  tool({
    name: 'withdraw_proposals',
    description: 'Take back your own proposals.',
    routes: [READ, REJECT, 'GET /me'],
    writes: { destructive: true, idempotent: true },
    input: { proposal_ids: z.array(id).min(1).max(MAX_WITHDRAWN) },
    output: { withdrawn: number },
    async run({ proposal_ids }, api) {
      const pending: number[] = [];
      for (const proposal_id of new Set(proposal_ids)) {
        const { status } = await api.call(READ, { proposal_id });
        if (status === 'accepted')
          throw new CallError(`Proposal ${proposal_id} has been accepted. Nothing changed.`);
        if (status === 'pending') pending.push(proposal_id);
      }
      // A key for the whole organization makes no proposals. The server would let it reject those of others, which only a person should do.
      if ((await api.call('GET /me')).pentest_id === null)
        throw new CallError('These are not yours: a key for the whole organization makes no proposals.');
      for (const [at, proposal_id] of pending.entries())
        await api.call(REJECT, { proposal_id }).catch((cause) => {
          throw new PartlyDone(`Stopped at proposal ${proposal_id}, after withdrawing ${at}.`, { cause });
        });
      return { withdrawn: pending.length };
    },
  }),
];

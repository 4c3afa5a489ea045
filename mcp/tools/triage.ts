import { z } from 'zod';
import { isProposal } from '../../lib/client/tracker.ts';
import { occurrenceStates } from '../../lib/tracker/vocabularies.ts';
import { CallError, PartlyDone, tool } from '../tool.ts';
import { findingId, id, number, optionalText, word } from './fields.ts';
import { retest_result, severity, status } from './findings.ts';
import { PROPOSED } from './proposals.ts';

const PLACES = 'POST /pentests/{pentest_id}/occurrences/bulk';
const MERGE = 'POST /findings/{finding_id}/merge';
const FINDINGS = 'POST /pentests/{pentest_id}/findings/bulk';

const reason = z.string();
const findingIds = z.array(findingId).min(1);

const placeDecision = z.strictObject({
  occurrence_ids: z.array(id).min(1),
  state: z.enum(occurrenceStates).optional(),
  retest_result,
  note: optionalText.describe("The client reads a retest's"),
  later_evidence: z.enum(['accept', 'decline']).optional(),
  reason,
});
const merge = z.strictObject({ into: findingId, from: findingIds, reason });
const findingDecision = z.strictObject({ finding_ids: findingIds, status, severity, retest_result, reason });

type Step = [name: string, send: () => Promise<{ updated: number; proposals: number[] }>];

function outcomeOf(changed: number, proposed: number): string {
  const parts = [changed > 0 && `${changed} changed`, proposed > 0 && `${proposed} ${PROPOSED}`];
  return parts.filter(Boolean).join('; ') || 'nothing changed';
}

/** Each step is a transaction of its own, so an error must say which steps were already applied. */
async function runSteps(steps: Step[]): Promise<{ outcome: string; changed: number; proposed: number }> {
  let changed = 0;
  const proposals = new Set<number>();
  for (const [at, [name, send]] of steps.entries()) {
    const reply = await send().catch((error) => {
      if (steps.length === 1) throw error;
      const before = at > 0 ? ` Those before it stand: ${outcomeOf(changed, proposals.size)}.` : '';
      throw new PartlyDone(`Stopped at ${name}, and sent nothing after it.${before}`, { cause: error });
    });
    changed += reply.updated;
    for (const proposal of reply.proposals) proposals.add(proposal);
  }
  return { outcome: outcomeOf(changed, proposals.size), changed, proposed: proposals.size };
}

export const triageTools = [
  tool({
    name: 'triage_findings',
    description:
      'Make many decisions in one call: on places (retest results too), then merges, then on findings. Status open accepts a draft, false_positive dismisses it. A person reads each reason.',
    routes: [PLACES, MERGE, FINDINGS],
    writes: { destructive: true, idempotent: false },
    input: {
      occurrences: z.array(placeDecision).optional(),
      merges: z.array(merge).optional(),
      findings: z.array(findingDecision).optional(),
    },
    output: { outcome: word, changed: number, proposed: number },
    async run({ occurrences = [], merges = [], findings = [] }, api, refs) {
      const idOf = await refs.findings([
        ...merges.flatMap(({ into, from }) => [into, ...from]),
        ...findings.flatMap(({ finding_ids }) => finding_ids),
      ]);
      // A merge replaces the ids of places, and accepting a draft confirms only the places that it has by then.
      const steps = [
        ...occurrences.map((body, at): Step => [`occurrences[${at}]`, () => api.call(PLACES, { body })]),
        ...merges.map(
          ({ into, from, reason }, at): Step => [
            `merges[${at}]`,
            async () => {
              const body = { from: from.map(idOf), reason };
              const reply: unknown = await api.call(MERGE, { finding_id: idOf(into), body });
              return isProposal(reply)
                ? { updated: 0, proposals: [reply.id] }
                : { updated: 1, proposals: [] };
            },
          ],
        ),
        ...findings.map(
          ({ finding_ids, ...rest }, at): Step => [
            `findings[${at}]`,
            () => api.call(FINDINGS, { body: { ...rest, finding_ids: finding_ids.map(idOf) } }),
          ],
        ),
      ];
      if (steps.length === 0) throw new CallError('Give occurrences, merges or findings.');
      return runSteps(steps);
    },
  }),
];

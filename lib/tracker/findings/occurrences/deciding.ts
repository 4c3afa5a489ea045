import { Refusal } from '../../../core/refusal.ts';
import type { Fragment, Sql } from '../../../platform/db.ts';
import type { FindingEdit } from '../history/edit.ts';
import {
  allResults,
  isConfirmedOrFixed,
  laterEvidenceOf,
  latestResults,
  waitingReason,
} from '../place-conditions.ts';
import type { FindingRow } from '../row.ts';
import type { RetestResult } from '../status-rules.ts';
import type { Occurrence, OccurrenceChanges } from './schemas.ts';

/**
 * The assignments that put a place in a state. They mark all its results as decided, and keep the evidence
 * that was shown.
 */
export function decided(sql: Sql, state: Occurrence['state'], withFinding = false): Fragment {
  const results =
    state === 'proposed'
      ? sql`accepted = '{}', answered = '{}'`
      : sql`answered = ${allResults(sql)},
          accepted = case when o.state = 'proposed' then ${latestResults(sql)} else o.accepted end`;
  return sql`state = ${state}, dismissed_with_finding = ${withFinding}, ${results}`;
}

export function requireCarriedOver({ ref, retest_result }: FindingRow): void {
  if (retest_result !== null) return;
  throw new Refusal(
    'invalid',
    `retest_result is only for findings that a retest carried over, and ${ref} is not one`,
  );
}

/** Sets the retest result of the places that match `chosen`. */
export async function setOutcome(edit: FindingEdit, chosen: Fragment, outcome: RetestResult): Promise<void> {
  const { sql } = edit;
  if (outcome === 'fixed') {
    await edit.setPlaces(chosen, sql`${decided(sql, 'fixed')}, retest_result = null`);
    return;
  }
  const result = edit.finding.retest_result === null ? null : outcome;
  // Later evidence for a place that was confirmed already stays on offer.
  await edit.setPlaces(sql`${chosen} and state <> 'confirmed'`, decided(sql, 'confirmed'));
  await edit.setPlaces(
    chosen,
    sql`retest_result = ${result}, proof_declined = ${outcome !== 'not_retested'} and proof is not null`,
  );
}

export function requireConsistent(finding: FindingRow, { state, retest_result }: OccurrenceChanges): void {
  if (!retest_result) return;
  requireCarriedOver(finding);
  const implied = retest_result === 'fixed' ? 'fixed' : 'confirmed';
  if (state && state !== implied)
    throw new Refusal(
      'invalid',
      `state ${state} contradicts retest_result ${retest_result}; send one of them`,
    );
}

async function setState(edit: FindingEdit, chosen: Fragment, state: Occurrence['state']): Promise<void> {
  const { sql } = edit;
  // Confirming a place that the retest's scan found again, or whose port it found closed, counts as not_fixed.
  const isAnswer = sql`(
    select ${waitingReason(sql)} from tracker_findings f where id = o.finding_id) in ('still_there', 'port_closed')`;
  const result =
    state === 'confirmed' ? sql`case when ${isAnswer} then null else retest_result end` : sql`null`;
  await edit.setPlaces(
    chosen,
    sql`${decided(sql, state)}, retest_result = ${result}, proof_declined = ${state === 'confirmed'} and proof is not null`,
  );
}

async function answerOffer(edit: FindingEdit, chosen: Fragment, accepts: boolean): Promise<void> {
  const { sql } = edit;
  const taken = accepts ? sql`, accepted = ${latestResults(sql)}, own_evidence = null` : sql``;
  // Where the place's state also needs a decision, its results stay undecided.
  const answered = sql`case when o.state = 'confirmed' and o.retest_result is distinct from 'not_retested'
    then ${allResults(sql)} else answered end`;
  await edit.setPlaces(
    sql`${chosen} and ${laterEvidenceOf(sql)} is not null`,
    sql`answered = ${answered} ${taken}`,
  );
}

/** A finding is dismissed with its last place, and is reopened when a place is confirmed. */
async function followDecision(edit: FindingEdit, chosen: Fragment, isReal: boolean): Promise<void> {
  const { sql, finding } = edit;
  if (isReal && finding.status === 'false_positive') {
    await edit.setPlaces(sql`not (${chosen}) and ${isConfirmedOrFixed(sql)}`, decided(sql, 'false_positive'));
    await edit.set({ status: 'open' });
  }
  if (isReal || finding.status === 'draft') return;
  const [left] = await sql`
    select from tracker_occurrences o where finding_id = ${finding.id} and ${isConfirmedOrFixed(sql)} limit 1`;
  if (!left) await edit.set({ status: 'false_positive' });
}

export async function changeOccurrences(
  edit: FindingEdit,
  ids: number[],
  changes: OccurrenceChanges,
): Promise<void> {
  const { sql } = edit;
  const { state, retest_result, later_evidence, note, evidence, print_evidence } = changes;
  const chosen = sql`o.id = any(${ids}::bigint[]) and o.state <> 'removed'`;
  requireConsistent(edit.finding, changes);

  // Before the state, because setting that declines any later evidence.
  if (later_evidence) await answerOffer(edit, chosen, later_evidence === 'accept');
  if (retest_result) await setOutcome(edit, chosen, retest_result);
  else if (state) await setState(edit, chosen, state);
  // Now that the result is recorded, the remaining results can be marked as decided.
  if (retest_result && later_evidence) await answerOffer(edit, chosen, false);
  if (note !== undefined) await edit.setPlaces(chosen, sql`note = ${note}`);
  if (evidence !== undefined) await edit.setPlaces(chosen, sql`own_evidence = ${evidence}`);
  if (print_evidence !== undefined) await edit.setPlaces(chosen, sql`print_evidence = ${print_evidence}`);
  if (retest_result || (state && state !== 'proposed'))
    await followDecision(edit, chosen, state !== 'false_positive');
}

import { collectBatches } from '../../db/batches.ts';
import { hasExclusions } from '../scope/load.ts';
import type { FindingEdit } from './history/edit.ts';
import { decided, requireCarriedOver, setOutcome } from './occurrences/deciding.ts';
import { excludedLocations } from './occurrences/scope.ts';
import { isConfirmedOrFixed } from './place-conditions.ts';
import type { Finding, FindingChanges } from './schemas.ts';
import type { RetestResult, StatusAndResult } from './status-rules.ts';

// Setting a status or a result on a finding sets its places, from which both are then derived.

type Status = Finding['status'];

async function confirmProposed(edit: FindingEdit): Promise<void> {
  const { sql, finding } = edit;
  let ids = await edit.placeIds(sql`state = 'proposed'`);
  if (ids.length > 0 && (await hasExclusions(sql, finding.pentest_id))) {
    const proposed = await collectBatches(
      ids,
      (batch) => sql<{ id: number; location: string | null }[]>`
      select id, location from tracker_occurrences where id = any(${batch}::bigint[])`,
    );
    const excluded = await excludedLocations(sql, finding.pentest_id, proposed);
    ids = proposed.filter(({ location }) => !excluded.has(location ?? '')).map(({ id }) => id);
  }
  await edit.setPlacesById(ids, decided(sql, 'confirmed'));
}

/** Reopens a false positive for its new places if it has any, and otherwise for those that were dismissed with it. */
async function reopen(edit: FindingEdit, status: Status): Promise<void> {
  const { sql, finding } = edit;
  const [{ held, waits }] = await sql<[{ held: boolean; waits: boolean }]>`
    select bool_or(${isConfirmedOrFixed(sql)}) as held, bool_or(state = 'proposed') as waits
    from tracker_occurrences o where finding_id = ${finding.id}`;
  if (held) return;
  if (!waits)
    await edit.setPlaces(sql`state = 'false_positive' and dismissed_with_finding`, decided(sql, 'proposed'));
  if (status !== 'draft') await confirmProposed(edit);
}

async function setStatus(edit: FindingEdit, status: Status): Promise<void> {
  const { sql } = edit;
  const before = edit.finding.status;
  await edit.set({ status });
  if (status === 'false_positive') {
    await edit.setPlaces(sql`state = 'proposed'`, decided(sql, 'false_positive', true));
    return;
  }
  if (before === 'false_positive') await reopen(edit, status);
  if (status === 'draft') return;
  if (before === 'draft') await confirmProposed(edit);
  if (status === 'fixed') await setOutcome(edit, isConfirmedOrFixed(sql), 'fixed');
  else {
    const hasOpenPlace = sql`exists (select from tracker_occurrences where finding_id = ${edit.finding.id} and state = 'confirmed')`;
    await setOutcome(edit, sql`state = 'fixed' and not ${hasOpenPlace}`, 'not_fixed');
  }
}

/**
 * Of status and retest result, one that is sent unchanged is ignored. Where both are changed and
 * disagree, the one that keeps the finding open wins.
 */
function wanted(
  before: StatusAndResult,
  { status, retest_result }: FindingChanges,
): { status?: Status; result?: RetestResult } {
  if (!status || status === before.status) return { result: retest_result };
  if (!retest_result || retest_result === before.retest_result) return { status };
  if (retest_result === 'fixed' && (status === 'open' || status === 'accepted_risk'))
    return { status, result: 'not_fixed' };
  return { status, result: retest_result };
}

export async function setStatusAndResult(edit: FindingEdit, changes: FindingChanges): Promise<void> {
  const { sql, finding } = edit;
  if (changes.retest_result) requireCarriedOver(finding);
  const { status, result } = wanted(finding, changes);
  if (status) await setStatus(edit, status);
  // It is already partly fixed, so keep the more exact result of each place.
  if (!result || (result === 'partly_fixed' && finding.retest_result === result)) return;
  await setOutcome(edit, isConfirmedOrFixed(sql), result);
}

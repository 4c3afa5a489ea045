import type { Edit } from './history/edit.ts';
import { decided, requireCarriedOver, setOutcome } from './occurrences/deciding.ts';
import { excludedLocations } from './occurrences/scope.ts';
import { isStoodBehind } from './place-conditions.ts';
import type { Finding, FindingChanges } from './schemas.ts';
import type { Outcome, Standing } from './standing.ts';

// Setting a status or a result on a finding sets its places, from which both are then derived.

type Status = Finding['status'];

async function confirmProposed(edit: Edit): Promise<number> {
  const { sql, finding } = edit;
  const proposed = await sql<{ id: number; location: string | null }[]>`
    select id, location from tracker_occurrences where finding_id = ${finding.id} and state = 'proposed'`;
  const excluded = await excludedLocations(
    sql,
    finding.pentest_id,
    proposed.flatMap(({ location }) => location ?? []),
  );
  const ids = proposed.filter(({ location }) => !excluded.has(location ?? '')).map(({ id }) => id);
  return edit.setPlaces(sql`id = any(${ids}::bigint[])`, decided(sql, 'confirmed'));
}

/** With a new place waiting, that is what it is reopened for. Otherwise its dismissal is taken back. */
async function reopen(edit: Edit, status: Status): Promise<void> {
  const { sql, finding } = edit;
  const [{ held, waits }] = await sql<[{ held: boolean; waits: boolean }]>`
    select bool_or(${isStoodBehind(sql)}) as held, bool_or(state = 'proposed') as waits
    from tracker_occurrences o where finding_id = ${finding.id}`;
  if (held) return;
  if (!waits)
    await edit.setPlaces(sql`state = 'false_positive' and dismissed_with_finding`, decided(sql, 'proposed'));
  if (status !== 'draft') await confirmProposed(edit);
}

async function setStatus(edit: Edit, status: Status): Promise<void> {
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
  if (status === 'fixed') await setOutcome(edit, isStoodBehind(sql), 'fixed');
  else {
    const hasOpenPlace = sql`exists (select from tracker_occurrences where finding_id = ${edit.finding.id} and state = 'confirmed')`;
    await setOutcome(edit, sql`state = 'fixed' and not ${hasOpenPlace}`, 'not_fixed');
  }
}

/**
 * A value that is sent back unchanged gives way to one that was changed. Where both are changed and
 * disagree, the one that keeps the finding open wins.
 */
function wanted(
  before: Standing,
  { status, retest_result }: FindingChanges,
): { status?: Status; result?: Outcome } {
  if (!status || status === before.status) return { result: retest_result };
  if (!retest_result || retest_result === before.retest_result) return { status };
  if (retest_result === 'fixed' && (status === 'open' || status === 'accepted_risk'))
    return { status, result: 'not_fixed' };
  return { status, result: retest_result };
}

export async function setStanding(edit: Edit, changes: FindingChanges): Promise<void> {
  const { sql, finding } = edit;
  if (changes.retest_result) requireCarriedOver(finding);
  const { status, result } = wanted(finding, changes);
  if (status) await setStatus(edit, status);
  // Places that differ already say "partly fixed", and more exactly.
  if (!result || (result === 'partly_fixed' && finding.retest_result === result)) return;
  await setOutcome(edit, isStoodBehind(sql), result);
}

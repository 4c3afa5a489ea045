import { plannerFence } from '../../db/planner.ts';
import type { Fragment, Sql } from '../../platform/db.ts';

// Values derived from an occurrence (a "place") and its scanner results. None is stored, so none can go stale.
// Every fragment reads `tracker_occurrences o`, and some also its `tracker_findings f`.

function isSameRule(sql: Sql, other: Fragment): Fragment {
  return sql`(${other}.source, ${other}.rule) = (r.source, r.rule)`;
}

/** The result `other` covers every match of the result `r`. A result without matches covers its whole rule. */
export function replaces(sql: Sql, other: Fragment): Fragment {
  return sql`${isSameRule(sql, other)} and (${other}.matches = '{}' or ${other}.matches @> r.matches)`;
}

/** The results `r` that nobody has decided on. Those older than a decided result of the same kind are left out. */
function unanswered(sql: Sql, isOfItsKind = isSameRule): Fragment {
  return sql`
    from tracker_results r where r.occurrence_id = o.id and r.number <> all(o.answered) and not exists (
      select from tracker_results known
      where known.occurrence_id = o.id and known.number = any(o.answered)
        and ${isOfItsKind(sql, sql`known`)} and known.seen_at > r.seen_at ${plannerFence(sql)})`;
}

function unseenEvidence(sql: Sql): Fragment {
  return sql`${unanswered(sql, replaces)} and r.evidence is not null and not exists (
    select from tracker_results known
    where known.occurrence_id = o.id and known.number = any(o.answered || o.accepted)
      and known.evidence = r.evidence ${plannerFence(sql)})`;
}

export function allResults(sql: Sql): Fragment {
  return sql`array(select number from tracker_results where occurrence_id = o.id order by number)`;
}

/** The numbers of each rule's latest result, and of the latest for each of its matches. */
export function latestResults(sql: Sql): Fragment {
  return sql`array(select distinct number from (
    select distinct on (source, rule, matched) number
    from tracker_results, unnest(array_append(matches, null)) as matched where occurrence_id = o.id
    order by source, rule, matched, evidence is null, coalesce(seen_at, imported_at) desc, number desc) latest
    order by number)`;
}

/** Until someone decides on a place, its evidence is the latest. */
export function shownResults(sql: Sql): Fragment {
  return sql`case when o.state = 'proposed' then ${latestResults(sql)} else o.accepted end`;
}

function evidenceIn(sql: Sql, numbers: Fragment): Fragment {
  return sql`(
    select string_agg(evidence, e'\\n\\n' order by number) from (
      select evidence, min(number) as number from tracker_results
      where occurrence_id = o.id and number = any(${numbers}) group by evidence) each_once)`;
}

export function evidenceOf(sql: Sql): Fragment {
  return sql`nullif(coalesce(o.own_evidence, ${evidenceIn(sql, shownResults(sql))}), '')`;
}

/** The newer evidence that a person can accept in place of the current evidence, or null. */
export function laterEvidenceOf(sql: Sql): Fragment {
  return sql`case when o.state in ('confirmed', 'fixed') and exists (select ${unseenEvidence(sql)} ${plannerFence(sql)})
    then ${evidenceIn(sql, latestResults(sql))} end`;
}

function isFoundAgain(sql: Sql): Fragment {
  return sql`(o.state = 'fixed' and exists (select ${unanswered(sql)} ${plannerFence(sql)}))`;
}

/** Why it needs triage, or null. In a dismissed finding, only a new place does. */
export function waitingReason(sql: Sql): Fragment {
  return sql`case
    when o.state = 'proposed' then 'new_place'
    when f.status = 'false_positive' then null
    when ${isFoundAgain(sql)} then 'found_again'
    when o.state <> 'confirmed' then null
    when o.proof is not null and not o.proof_declined then 'port_closed'
    when o.retest_result = 'not_retested' and exists (select ${unanswered(sql)} ${plannerFence(sql)}) then 'still_there'
    when exists (select ${unseenEvidence(sql)} ${plannerFence(sql)}) then 'later_evidence' end`;
}

export function stateOf(sql: Sql): Fragment {
  return sql`case when f.status <> 'false_positive' and ${isFoundAgain(sql)} then 'proposed' else o.state end`;
}

/** The retest result of a confirmed or fixed place. Null for any other place. */
export function outcomeOf(sql: Sql): Fragment {
  return sql`case
    when o.state = 'confirmed' then coalesce(o.retest_result, 'not_fixed')
    when ${isFoundAgain(sql)} then 'not_fixed'
    when o.state = 'fixed' then 'fixed' end`;
}

/** The proof of a closed port, which is printed only once a person has marked the place fixed. */
export function printedProof(sql: Sql): Fragment {
  return sql`case when proof is not null and not proof_declined and ${outcomeOf(sql)} = 'fixed' then proof end`;
}

/** Only a retest's notes are for the client. */
export function printedNote(sql: Sql): Fragment {
  return sql`case when f.retest_result is not null then note end`;
}

export function isConfirmedOrFixed(sql: Sql): Fragment {
  return sql`o.state in ('confirmed', 'fixed')`;
}

/** Whether it is among its finding's `locations`. */
export function isListed(sql: Sql): Fragment {
  return sql`(o.location is not null and (${isConfirmedOrFixed(sql)} or o.state = 'proposed' and f.status = 'draft'))`;
}

/** Reads `f` alone. */
export function locationsOf(sql: Sql, most?: number): Fragment {
  return sql`array(
    select location from tracker_occurrences o where o.finding_id = f.id and ${isListed(sql)}
    order by position, id ${most ? sql`limit ${most}` : sql``})`;
}

/** It is this finding's place at this location. Written with `md5` to match the unique index. */
export function isAt(sql: Sql, findingId: Fragment | number, location: Fragment): Fragment {
  return sql`o.finding_id = ${findingId} and md5(coalesce(o.location, '')) = md5(${location})`;
}

/**
 * The listed places `o`, with their findings `f`, that lie on the host of this value. `shortened` stands in for
 * a place's location, so that the many paths of one site come as one row.
 */
export function placesOnHost(sql: Sql, pentestId: Fragment, value: Fragment, shortened: Fragment): Fragment {
  return sql`
    from (
      select distinct finding_id, host, state, ${shortened} as location from tracker_occurrences
      where pentest_id = ${pentestId} and host = tracker_place_host(${value}) collate "C" ${plannerFence(sql)}) o,
    lateral (select id, status from tracker_findings where id = o.finding_id and deleted_at is null ${plannerFence(sql)}) f
    where ${isListed(sql)}`;
}

import type { Sql } from '../../../platform/db.ts';
import { occurrencesIn } from '../../findings/occurrences/reading.ts';
import { waitingReason } from '../../findings/place-conditions.ts';
import { isPending } from '../../findings/proposals/reading.ts';
import { isAccepted, isDelivered } from '../../findings/status-rules.ts';
import { counted, engagementPlace, findingPlace, type Problem } from './problem.ts';

interface Named {
  id: number;
  ref: string;
}

/** Without `review_required`, a finding that waits for a colleague prints all the same. */
export async function unapprovedProblems(sql: Sql, pentestId: number): Promise<Problem[]> {
  const rows = await sql<(Named & { prints: boolean })[]>`
    select id, ref, ${isDelivered(sql)} as prints from tracker_findings f
    where pentest_id = ${pentestId} and ${isAccepted(sql)} and (review = 'in_review' or not ${isDelivered(sql)})
    order by id`;
  return rows.map((finding) => ({
    kind: 'unapproved',
    message: finding.prints
      ? 'The finding is still in review, and prints as it is'
      : 'The finding is not approved, so the report leaves it out',
    places: [findingPlace(pentestId, finding)],
    basis: [finding.ref, finding.prints],
  }));
}

/** One scan can leave hundreds of drafts, so they are one problem, as are the proposals. */
export async function waitingProblems(sql: Sql, pentestId: number): Promise<Problem[]> {
  const places = await sql<(Named & { waiting: string[] })[]>`
    select id, ref, array_agg(place || ' ' || reason order by place, reason) as waiting from (
      select f.id, f.ref, o.position as place, ${waitingReason(sql)} as reason from ${occurrencesIn(sql, pentestId)}
      where f.status <> 'draft') places
    where reason is not null group by id, ref order by id`;
  const [{ drafts, proposals }] = await sql<[Record<'drafts' | 'proposals', string[]>]>`select
    array(select ref from tracker_findings f
      where pentest_id = ${pentestId} and status = 'draft' and deleted_at is null order by f.id) as drafts,
    array(select extract(epoch from created_at)::text from tracker_proposals p
      where pentest_id = ${pentestId} and ${isPending(sql)} order by p.id) as proposals`;

  const waits = (noun: string, keys: string[], place: Problem['places'][0], outcome: string): Problem[] => {
    const message = `${counted(keys.length, noun)} ${keys.length === 1 ? 'waits' : 'wait'} for ${outcome}`;
    return keys.length > 0
      ? [{ kind: 'waiting', message, places: [place], count: keys.length, basis: [noun, ...keys] }]
      : [];
  };
  return [
    ...waits('draft', drafts, engagementPlace(pentestId, 'triage', 'Triage'), 'triage, outside the report'),
    ...places.flatMap((finding) =>
      waits('occurrence', finding.waiting, findingPlace(pentestId, finding, 'places'), 'triage'),
    ),
    ...waits('proposal', proposals, engagementPlace(pentestId, 'proposals', 'Proposals'), 'a person'),
  ];
}

import { addTo } from '../../../core/grouping.ts';
import type { Sql } from '../../../platform/db.ts';
import { waitingReason } from '../../findings/place-conditions.ts';
import { isPending } from '../../findings/proposals/reading.ts';
import { isAccepted, isDelivered } from '../../findings/status-rules.ts';
import { pagesOfPlaces, type Reader } from '../content/place-pages.ts';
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

/** The findings other than drafts that have places which wait, each with those places and the reasons. */
async function waitingPlaces(reader: Reader, pentestId: number): Promise<(Named & { waiting: string[] })[]> {
  const { sql } = reader;
  const findings = await sql<Named[]>`
    select id, ref from tracker_findings
    where pentest_id = ${pentestId} and deleted_at is null and status <> 'draft' order by id`;
  const ids = findings.map(({ id }) => id);
  const columns = sql`${waitingReason(sql)} as reason`;
  const byFinding = new Map<number, { position: number; reason: string }[]>();
  for await (const page of pagesOfPlaces<{ reason: string | null }>(reader, ids, columns))
    for (const { finding_id, position, reason } of page)
      if (reason) addTo(byFinding, finding_id, { position, reason });
  return findings.flatMap((finding) => {
    const places = byFinding
      .get(finding.id)
      ?.sort((a, b) => a.position - b.position || (a.reason < b.reason ? -1 : 1));
    return places
      ? { ...finding, waiting: places.map(({ position, reason }) => `${position} ${reason}`) }
      : [];
  });
}

/** One scan can leave hundreds of drafts, so they are one problem, as are the proposals. */
export async function waitingProblems(reader: Reader, pentestId: number): Promise<Problem[]> {
  const { sql } = reader;
  const places = await waitingPlaces(reader, pentestId);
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

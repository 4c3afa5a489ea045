import { createYielder } from '../../../core/time-slices.ts';
import { plannerFence, readByIndexes } from '../../../db/planner.ts';
import type { Sql } from '../../../platform/db.ts';
import { isConfirmedOrFixed, outcomeOf, printedNote, printedProof } from '../../findings/place-conditions.ts';
import type { RetestResult } from '../../findings/status-rules.ts';
import { type ClosedPort, readProof } from '../../retests/proof.ts';
import { MAX_PLACES, MAX_PLACES_MIB, MIB } from '../limits.ts';
import { masked } from './masked.ts';

/** An occurrence that a tester has confirmed. Its texts are masked. */
export interface ReportPlace {
  id: number;
  /** Null for the affected asset of a finding without locations. */
  location: string | null;
  outcome: RetestResult;
  /** Markdown, shortened as it prints. Null if this place prints none. */
  evidence: string | null;
  /** The id of an earlier place that prints the same evidence. */
  same_evidence_as: number | null;
  proof: ClosedPort | null;
  note: string | null;
}

export interface FindingPlaces {
  /** All of them, unless a limit cut the list. What is still open comes first. */
  places: ReportPlace[];
  places_total: number;
  /** Its locations have different outcomes. */
  is_mixed: boolean;
  /** The number of places whose scanner evidence is left out for brevity. */
  evidence_left_out: number;
  /** The number of places whose evidence a limit kept out. */
  evidence_cut: number;
}

export function noPlaces(): FindingPlaces {
  return { places: [], places_total: 0, is_mixed: false, evidence_left_out: 0, evidence_cut: 0 };
}

type PlaceRow = Pick<ReportPlace, 'id' | 'location' | 'outcome' | 'note'> &
  Pick<FindingPlaces, 'places_total' | 'is_mixed'> & { finding_id: number; proof: string | null };

/** The places of these findings, without evidence. They are taken in turns, so a limit cuts only the longest lists. */
export async function readPlaces(sql: Sql, findingIds: number[]): Promise<Map<number, FindingPlaces>> {
  const rows = await readByIndexes(
    sql,
    sql<PlaceRow[]>`
      select own_id as id, finding_id, location, outcome, proof, note, places_total, is_mixed from (
        select *, sum(octet_length(concat(location, note))) over (order by turn, finding_id) as bytes
        from (select id, retest_result from tracker_findings where id = any(${findingIds}::bigint[])) f, lateral (
          select *, row_number() over (order by outcome = 'fixed', position, own_id) as turn,
            count(*) over () as places_total, min(outcome) over () <> max(outcome) over () as is_mixed
          from (
            select o.id as own_id, finding_id, position, location, ${outcomeOf(sql)} as outcome,
              ${printedProof(sql)} as proof, ${printedNote(sql)} as note
            from tracker_occurrences o where finding_id = f.id and ${isConfirmedOrFixed(sql)} ${plannerFence(sql)}) own) ranked
        order by turn, finding_id limit ${MAX_PLACES}) in_turns
      where bytes <= ${MAX_PLACES_MIB * MIB} or turn = 1 order by turn`,
  );
  const byFinding = new Map(findingIds.map((id) => [id, noPlaces()]));
  const yieldIfDue = createYielder();
  for (const { finding_id, places_total, is_mixed, id, location, outcome, proof, note } of rows) {
    const found = Object.assign(byFinding.get(finding_id) as FindingPlaces, { places_total, is_mixed });
    found.places.push({
      id,
      location: masked(location),
      outcome,
      note: masked(note),
      proof: readProof(proof),
      evidence: null,
      same_evidence_as: null,
    });
    await yieldIfDue();
  }
  return byFinding;
}

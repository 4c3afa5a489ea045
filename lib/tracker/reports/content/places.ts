import { createYielder } from '../../../core/time-slices.ts';
import { printedNote, printedProof } from '../../findings/place-conditions.ts';
import type { RetestResult } from '../../findings/status-rules.ts';
import { type ClosedPort, readProof } from '../../retests/proof.ts';
import { MAX_PLACES, MAX_PLACES_MIB, MIB } from '../limits.ts';
import { masked } from './masked.ts';
import { detailsOf, type Reader, type SizedPlace, sizedPlaces } from './place-pages.ts';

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

type PlaceTexts = Pick<ReportPlace, 'location' | 'note'> & { proof: string | null };

/** Cuts the lists to the limits. Their places are taken in turns, so only the longest lists lose any. */
function cutInTurns(lists: SizedPlace[][]): void {
  let [count, bytes] = [0, 0];
  let longer = lists.toSorted(([a], [b]) => (a as SizedPlace).finding_id - (b as SizedPlace).finding_id);
  for (let turn = 0; longer.length > 0; turn++) {
    for (const list of longer) {
      bytes += (list[turn] as SizedPlace).bytes;
      if (++count > MAX_PLACES || (bytes > MAX_PLACES_MIB * MIB && turn > 0)) list.length = turn;
    }
    longer = longer.filter(({ length }) => length > turn + 1);
  }
}

/** The places of these findings, without evidence. */
export async function readPlaces(reader: Reader, findingIds: number[]): Promise<Map<number, FindingPlaces>> {
  const { sql, request } = reader;
  const byFinding = new Map(findingIds.map((id) => [id, noPlaces()]));
  const ownerOf = ({ finding_id }: SizedPlace): FindingPlaces => byFinding.get(finding_id) as FindingPlaces;
  const lists: SizedPlace[][] = [];
  let uncut = 0;
  for await (const list of sizedPlaces(reader, findingIds)) {
    const first = list[0] as SizedPlace;
    const is_mixed = list.some(({ outcome }) => outcome !== first.outcome);
    Object.assign(ownerOf(first), { places_total: list.length, is_mixed });
    lists.push(list);
    uncut += list.length;
    // What does not fit now will not fit later, and need not be held.
    if (uncut <= MAX_PLACES) continue;
    cutInTurns(lists);
    uncut = 0;
  }
  cutInTurns(lists);

  const chosen = lists.flat();
  const columns = sql`location, ${printedProof(sql)} as proof, ${printedNote(sql)} as note`;
  const yieldIfDue = createYielder(request.signal);
  let at = 0;
  for await (const page of detailsOf<PlaceTexts>(reader, chosen, columns))
    for (const { id, location, proof, note } of page) {
      while (chosen[at]?.id !== id) at++;
      const place = chosen[at] as SizedPlace;
      ownerOf(place).places.push({
        id,
        location: masked(location),
        outcome: place.outcome,
        note: masked(note),
        proof: readProof(proof),
        evidence: null,
        same_evidence_as: null,
      });
      await yieldIfDue();
    }
  return byFinding;
}

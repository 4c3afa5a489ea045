import { createYielder } from '../../../core/time-slices.ts';
import { plannerFence, readByIndexes } from '../../../db/planner.ts';
import type { Fragment, Sql } from '../../../platform/db.ts';
import { evidenceOf } from '../../findings/place-conditions.ts';
import { isEvidenceUnmasked } from '../../findings/printing/conditions.ts';
import { excerptOf } from '../../findings/printing/excerpt.ts';
import {
  EXCERPTS,
  MAX_COMPARED_PLACES,
  MAX_FINDING_EVIDENCE_LENGTH,
  MAX_REPORT_EVIDENCE_LENGTH,
} from '../limits.ts';
import { printable } from '../printable.ts';
import { masked } from './masked.ts';
import { detailsOf, type Reader } from './place-pages.ts';
import type { FindingPlaces, ReportPlace } from './places.ts';

/** Places whose evidence is held in memory at once. */
const BATCH = 50;
const DIGESTS_AT_ONCE = 200;

interface Candidate {
  id: number;
  /** Null unless a person chose, or wrote the evidence. */
  form: 'excerpt' | 'whole' | null;
  /** Equal for evidence that reads the same. Null if it was not compared. */
  digest: string | null;
  unmasked: boolean;
}

/** Evidence to print, at the first of the places that share it. */
interface Piece {
  finding: FindingPlaces;
  first: ReportPlace;
  others: ReportPlace[];
  form: 'excerpt' | 'whole';
  unmasked: boolean;
}

/** Some tools begin with the place, which its heading gives already. */
export function withoutPlace(sql: Sql): Fragment {
  return sql`(
    select case when starts_with(whole || e'\\n\\n', line) then substr(whole, length(line) + 1) else whole end
    from (select ${evidenceOf(sql)} as whole, '\`' || o.location || e'\`\\n\\n' as line ${plannerFence(sql)}) given)`;
}

/** What a person chose for the place `o`. Evidence that they wrote prints whole. */
export function chosenForm(sql: Sql): Fragment {
  return sql`coalesce(print_evidence, case when own_evidence is not null then 'whole' end)`;
}

/** The places with evidence that may print. No evidence leaves the database, and little of it is read. */
async function readCandidates(reader: Reader, findings: FindingPlaces[]): Promise<Map<number, Candidate>> {
  const { sql } = reader;
  const candidates = new Map<number, Candidate>();
  const columns = sql`${chosenForm(sql)} as form, ${isEvidenceUnmasked(sql)} as unmasked, null as digest,
    print_evidence is distinct from 'none' and coalesce(own_evidence <> '', exists (
      select from tracker_results
      where occurrence_id = o.id and number = any(o.accepted) and evidence is not null ${plannerFence(sql)})) as prints`;
  const all = findings.flatMap(({ places }) => places);
  for await (const page of detailsOf<Candidate & { prints: boolean }>(reader, all, columns))
    for (const row of page) if (row.prints) candidates.set(row.id, row);

  const compared = findings.flatMap(({ places }) =>
    places
      .filter(({ id }) => candidates.has(id))
      .filter(({ id }, turn) => turn < MAX_COMPARED_PLACES || candidates.get(id)?.form),
  );
  const digests = sql`md5(nullif(${withoutPlace(sql)}, '')) as digest`;
  for await (const page of detailsOf<Candidate>(reader, compared, digests, DIGESTS_AT_ONCE))
    for (const { id, digest } of page)
      if (digest) (candidates.get(id) as Candidate).digest = digest;
      else candidates.delete(id);
  return candidates;
}

/** What a person chose or wrote, and the first few different excerpts. The rest is counted. */
function choosePieces(finding: FindingPlaces, candidates: Map<number, Candidate>): Piece[] {
  const pieces = new Map<string, Piece>();
  let excerptsLeft = EXCERPTS;
  for (const place of finding.places) {
    const candidate = candidates.get(place.id);
    if (!candidate) continue;
    const form = candidate.form ?? 'excerpt';
    const { digest, unmasked } = candidate;
    const key = `${form} ${unmasked} ${digest}`;
    const same = pieces.get(key);
    if (same) same.others.push(place);
    else if (candidate.form || (digest && excerptsLeft-- > 0))
      pieces.set(key, { finding, first: place, others: [], form, unmasked });
    else finding.evidence_left_out++;
  }
  return [...pieces.values()];
}

async function readTexts(sql: Sql, pieces: Piece[]): Promise<Map<number, string | null>> {
  if (pieces.length === 0) return new Map();
  const rows = await readByIndexes(
    sql,
    sql<{ id: number; evidence: string | null }[]>`
      select id, ${withoutPlace(sql)} as evidence
      from tracker_occurrences o where id = any(${pieces.map(({ first }) => first.id)}::bigint[])`,
  );
  return new Map(rows.map(({ id, evidence }) => [id, evidence]));
}

export function printedForm(evidence: string, { form, unmasked }: Pick<Piece, 'form' | 'unmasked'>): string {
  const whole = unmasked ? printable(evidence) : masked(evidence);
  return form === 'whole' ? whole : excerptOf(whole);
}

/** Gives their evidence to the places that print it. `findings` is by id, worst first. */
export async function addPlaceEvidence(reader: Reader, findings: Map<number, FindingPlaces>): Promise<void> {
  const { sql, request } = reader;
  const candidates = await readCandidates(reader, [...findings.values()]);
  const yieldIfDue = createYielder(request.signal);
  const pieces: Piece[] = [];
  for (const finding of findings.values()) {
    for (const piece of choosePieces(finding, candidates)) pieces.push(piece);
    await yieldIfDue();
  }
  const lengths = new Map<FindingPlaces, number>();
  let total = 0;
  const hasRoom = ({ finding }: Piece): boolean =>
    total < MAX_REPORT_EVIDENCE_LENGTH && (lengths.get(finding) ?? 0) < MAX_FINDING_EVIDENCE_LENGTH;

  for (let from = 0; from < pieces.length; from += BATCH) {
    const batch = pieces.slice(from, from + BATCH);
    const texts = await readTexts(sql, batch.filter(hasRoom));
    for (const piece of batch) {
      const { finding, first, others } = piece;
      const text = texts.get(first.id);
      if (!hasRoom(piece)) finding.evidence_cut += 1 + others.length;
      else if (text) {
        first.evidence = printedForm(text, piece);
        for (const other of others) other.same_evidence_as = first.id;
        lengths.set(finding, (lengths.get(finding) ?? 0) + first.evidence.length);
        total += first.evidence.length;
      }
      await yieldIfDue();
    }
  }
}

import { inBatches, inBatchesOfText } from '../../../db/batches.ts';
import { plannerFence, withoutIndex } from '../../../db/planner.ts';
import { isAt } from '../../findings/place-conditions.ts';
import { reserveNumbers } from '../../findings/refs.ts';
import { joinParts } from '../read/results/markdown.ts';
import type { Results } from './rules.ts';
import type { ImportState } from './session.ts';

const MAX_MATCHES = 100;

/** What one rule found at one location. */
export interface Place {
  rule: string;
  location: string;
  results: Results;
  /** The occurrence that the engagement has for it already. */
  known?: { id: number; finding_id: number; state: string; recorded: boolean };
}

/** Looks each place up in the findings of its rule, the deleted ones too. */
export async function recognisePlaces(
  session: ImportState,
  places: Place[],
  findingsOf: (rule: string) => number[],
): Promise<void> {
  const { sql, importId } = session;
  for (const batch of inBatches(places.filter(({ rule }) => findingsOf(rule).length > 0))) {
    const wanted = batch.flatMap(({ rule, location }, at) =>
      findingsOf(rule).map((finding) => ({ at, rule, location, finding })),
    );
    const rows = await sql<(NonNullable<Place['known']> & { at: number })[]>`
      select at, o.*, exists (
        select from tracker_results r where occurrence_id = o.id and ${withoutIndex(sql, 'r.import_id')} = ${importId} and r.rule = w.rule) as recorded
      from json_to_recordset(${JSON.stringify(wanted)}::text::json) as w (at int, rule text, location text, finding bigint),
        lateral (select id, finding_id, state from tracker_occurrences o where ${isAt(sql, sql`w.finding`, sql`w.location`)} ${plannerFence(sql)}) o`;
    for (const { at, ...known } of rows) (batch[at] as Place).known ??= known;
  }
}

/** A scanner's clock that runs ahead must not outrank every later report. */
function seenAt(results: Results, now: string): string | null {
  const latest = results.reduce((time, { seenAt = '' }) => (seenAt > time ? seenAt : time), '');
  return latest && latest < now ? latest : null;
}

/** The part of a text that survives decoding with the wrong encoding. */
function asciiOf(text: string): string {
  return text.replace(/[^\0-\x7f]+/g, '');
}

/** Where evidence differs from the stored evidence only by replacement characters, the stored text is used. */
async function restoreLetters(
  { sql }: ImportState,
  rows: { id?: number; evidence: string | null }[],
): Promise<void> {
  const damaged = rows.filter(({ id, evidence }) => id && evidence?.includes('\uFFFD'));
  if (damaged.length === 0) return;
  const stored = await sql<{ id: number; evidence: string }[]>`
    select occurrence_id as id, evidence from tracker_results
    where occurrence_id = any(${damaged.map(({ id }) => id as number)}::bigint[])
      and strpos(evidence, ${'\uFFFD'}) = 0
    order by number`;
  const whole = new Map(stored.map(({ id, evidence }) => [`${id} ${asciiOf(evidence)}`, evidence]));
  for (const row of damaged)
    row.evidence = whole.get(`${row.id} ${asciiOf(row.evidence ?? '')}`) ?? row.evidence;
}

function textLength({ location, results }: Place): number {
  return results.reduce((length, { evidence }) => length + (evidence?.length ?? 0), location.length);
}

/** Adds each place's result. A place that is new becomes a proposed occurrence of `findingOf` its rule. */
export async function writePlaces(
  session: ImportState,
  places: Place[],
  findingOf: (rule: string) => number,
): Promise<void> {
  const { sql, pentestId, importId, source, now } = session;
  for (const batch of inBatchesOfText(places, textLength)) {
    const first = await reserveNumbers(sql, pentestId, batch.length);
    const fresh = batch.flatMap(({ rule, location, known }, at) =>
      known ? [] : { finding: findingOf(rule), location, number: first + at },
    );
    // Two rules that were merged can bring the same place.
    const distinct = new Map(
      fresh.toReversed().map((place) => [`${place.finding} ${place.location}`, place]),
    );
    const created = await sql<{ id: number; position: number }[]>`
      insert into tracker_occurrences as o (pentest_id, finding_id, location, position, state)
      select ${pentestId}, finding, location, number, 'proposed'
      from json_to_recordset(${JSON.stringify([...distinct.values()].reverse())}::text::json)
        as n (finding bigint, location text, number bigint)
      on conflict do nothing returning id, position`;
    const idByNumber = new Map(created.map(({ id, position }) => [position, id]));
    session.occurrences.created += created.length;
    session.occurrences.seen_again += batch.length - fresh.length;

    const rows = batch.map(({ rule, location, results, known }, at) => {
      const id = known?.id ?? idByNumber.get(first + at);
      return {
        ...(id ? { id } : { finding: findingOf(rule), location }),
        number: first + at,
        rule,
        evidence: joinParts(results.map(({ evidence }) => evidence)) || null,
        matches: [...new Set(results.flatMap(({ match }) => match ?? []))].slice(0, MAX_MATCHES),
        seen_at: seenAt(results, now),
      };
    });
    await restoreLetters(session, rows);
    await sql`
      insert into tracker_results (occurrence_id, number, import_id, source, rule, evidence, matches, seen_at)
      select coalesce(n.id, (select id from tracker_occurrences o where ${isAt(sql, sql`n.finding`, sql`n.location`)})),
        number, ${importId}, ${source}, rule, evidence, matches, seen_at
      from json_to_recordset(${JSON.stringify(rows)}::text::json)
        as n (id bigint, finding bigint, location text, number bigint, rule text, evidence text, matches text[], seen_at timestamptz)`;

    // Someone took these off the list, so they do not return. They now show as dismissed.
    const removed = batch.flatMap(({ known }) => (known?.state === 'removed' ? known.id : []));
    if (removed.length > 0)
      await sql`update tracker_occurrences set state = 'false_positive' where id = any(${removed}::bigint[])`;
  }
}

import { COSTLY_ROWS_PER_BATCH, inBatches, selectColumn } from '../../../db/batches.ts';
import { plannerFence, withoutIndex } from '../../../db/planner.ts';
import type { Fragment, Sql } from '../../../platform/db.ts';
import { replaces } from '../../findings/place-conditions.ts';
import type { UndoResult } from '../schemas.ts';
import { inSight, keep, type Undo } from './outcome.ts';
import { withoutLines } from './scrub.ts';

/** The places where the import has results, including the copies in retests. */
export async function placesOfImport(sql: Sql, importId: number): Promise<number[]> {
  const ids = await selectColumn(
    sql,
    sql`select occurrence_id from tracker_results where import_id = ${importId}`,
  );
  return [...new Set(ids)].sort((a, b) => a - b);
}

/** The proposals about these places, with the place as `id`. */
function proposedPlaces(sql: Sql, ids: number[]): Fragment {
  return sql`(
    select o.id, p.id as proposal_id, request from tracker_occurrences o,
      lateral (select id, request from tracker_proposals where finding_id = o.finding_id ${plannerFence(sql)}) p
    where o.id = any(${ids}::bigint[]) and request -> 'ids' @> to_jsonb(o.id)) proposed`;
}

/**
 * Evidence that a person trimmed or annotated still quotes the file, so it is scrubbed in the occurrence, its
 * history and proposals.
 */
async function scrubEditedEvidence(undo: Undo, ids: number[]): Promise<void> {
  const { sql, importId } = undo;
  const edits = await sql<{ id: number; texts: string[]; evidence: string[] }[]>`
    select id, texts, array(
      select evidence from tracker_results r where occurrence_id = edited.id and ${withoutIndex(sql, 'import_id')} = ${importId}
        and evidence not in (
          select evidence from tracker_results
          where occurrence_id = edited.id and import_id is distinct from ${importId} and evidence is not null)
        and evidence is not null) as evidence
    from (
      select id, array_agg(distinct text) as texts from (
        select id, own_evidence as text from tracker_occurrences where id = any(${ids}::bigint[])
        union all select occurrence_id, unnest(array[before ->> 'own_evidence', after ->> 'own_evidence'])
        from tracker_revision_places where occurrence_id = any(${ids}::bigint[])
        union all select id, request #>> '{changes,evidence}' from ${proposedPlaces(sql, ids)}) versions
      where text is not null group by id) edited`;
  for (const { id, texts, evidence } of edits.filter((edit) => edit.evidence.length > 0)) {
    for (const text of texts) {
      const rest = withoutLines(text, evidence);
      await sql`update tracker_occurrences set own_evidence = ${rest} where id = ${id} and own_evidence = ${text}`;
      await sql`
        update tracker_proposals set request = jsonb_set(request, '{changes,evidence}', to_jsonb(${rest ?? ''}::text))
        where id in (select proposal_id from ${proposedPlaces(sql, [id])}) and request #>> '{changes,evidence}' = ${text}`;
      for (const side of ['before', 'after'])
        await sql`
          update tracker_revision_places set ${sql(side)} = ${sql(side)} || jsonb_build_object('own_evidence', ${rest}::text)
          where occurrence_id = ${id} and ${sql(side)} ->> 'own_evidence' = ${text}`;
    }
  }
}

/** A place that others saw too keeps any identical evidence from their results, and takes its position from them. */
async function passToOtherImports({ sql, importId }: Undo, ids: number[]): Promise<void> {
  const results = sql`from tracker_results where occurrence_id = o.id`;
  const others = sql`${results} and import_id is distinct from ${importId}`;
  const sameWords = sql`array(
    select number ${others} and (number = any(o.accepted) or evidence in (select evidence ${results} and number = any(o.accepted))))`;
  await sql`
    update tracker_occurrences o set accepted = ${sameWords}, answered = answered || ${sameWords},
      position = case when position in (select number ${results} and ${withoutIndex(sql, 'import_id')} = ${importId})
        then coalesce((select min(number) ${others}), position) else position end
    where id = any(${ids}::bigint[])`;
}

/**
 * Where the import's evidence had replaced accepted evidence, the earlier evidence is restored, with a person's edits.
 * Where it had not, what the other imports saw is offered.
 */
async function restoreEvidence({ sql }: Undo, ids: number[]): Promise<void> {
  const ofEmptyRules = sql`
    from tracker_results r where r.occurrence_id = o.id and not exists (
      select from tracker_results k
      where k.occurrence_id = o.id and k.number = any(o.accepted) and ${replaces(sql, sql`k`)} ${plannerFence(sql)})`;
  await sql`
    update tracker_occurrences p set accepted = p.accepted || earlier.numbers, own_evidence = coalesce(p.own_evidence, earlier.own)
    from tracker_occurrences o, lateral (
      select numbers, before ->> 'own_evidence' as own from tracker_revision_places,
        lateral (select array_agg(number) as numbers ${ofEmptyRules} and before -> 'accepted' @> to_jsonb(number)) held
      where occurrence_id = o.id and before ->> 'state' in ('confirmed', 'fixed') and numbers is not null
      order by revision_id desc limit 1) earlier
    where o.id = any(${ids}::bigint[]) and p.id = o.id`;
  await sql`
    update tracker_occurrences o set answered = array(select unnest(answered) except select number ${ofEmptyRules})
    where id = any(${ids}::bigint[]) and state = 'confirmed'`;
}

/** The place `o` has a note, or a retest result that was recorded for it and not for its whole finding. */
function hasOwnWork(sql: Sql): Fragment {
  return sql`(note is not null or state in ('confirmed', 'fixed') and o.retest_result is distinct from 'not_retested' and exists (
    select from tracker_revision_places p where occurrence_id = o.id and before ->> 'retest_result' is not null
      and (select action = 'occurrences' from tracker_revisions where id = p.revision_id) ${plannerFence(sql)}))`;
}

interface Place {
  id: number;
  finding_id: number;
  host: string;
  /** It is confirmed or fixed, with the import's result as its evidence. */
  showed: boolean;
  /** A person typed it, or another import saw it too. */
  shared: boolean;
  /** It has a note, a result of its own, or evidence that a person edited. */
  written: boolean;
}

export interface Affected {
  id: number;
  /** The import brought something that the finding shows, and not only results that await triage. */
  showed: boolean;
  /** The hosts of the places that it loses. */
  hosts: string[];
}

/** Takes the import's results away from these places, and deletes those that it alone brought. */
async function undoBatch(undo: Undo, ids: number[], affected: Map<number, Affected>): Promise<void> {
  const { sql, importId, result } = undo;
  const ownResults = sql`
    from tracker_results where occurrence_id = any(${ids}::bigint[]) and ${withoutIndex(sql, 'import_id')} = ${importId}`;
  const places = await sql<Place[]>`
    select o.id, finding_id, host, own_evidence is not null or ${hasOwnWork(sql)} as written,
      state in ('confirmed', 'fixed') and accepted && numbers as showed,
      by_hand or exists (
        select from tracker_results where occurrence_id = o.id and import_id is distinct from ${importId} ${plannerFence(sql)}) as shared
    from (select occurrence_id, array_agg(number) as numbers ${ownResults} group by occurrence_id) r,
      lateral (select * from tracker_occurrences where id = occurrence_id ${plannerFence(sql)}) o`;
  const idsOf = (chosen: Place[]): number[] => chosen.map(({ id }) => id);
  await scrubEditedEvidence(undo, idsOf(places.filter(({ shared, written }) => shared || written)));

  const written = await sql<UndoResult['kept']>`
    update tracker_occurrences o set by_hand = true
    where id = any(${idsOf(places.filter(({ shared, written }) => written && !shared))}::bigint[])
      and (own_evidence <> '' or ${hasOwnWork(sql)})
    returning 'occurrence' as type, id, pentest_id, finding_id, null as asset_id,
      (select ref from tracker_findings f where f.id = finding_id) || ' at ' || left(location, 200) as name,
      'a person gave it a note, a retest result or evidence' as reason`;
  keep(undo, written);
  const keptIds = new Set(written.map(({ id }) => id));
  const leaves = ({ id, shared }: Place): boolean => !shared && !keptIds.has(id);
  await passToOtherImports(undo, idsOf(places.filter((place) => !leaves(place))));
  await sql`delete ${ownResults}`;
  await restoreEvidence(undo, idsOf(places.filter((place) => place.showed && !leaves(place))));
  const removed = await sql<{ pentest_id: number; state: string }[]>`
    delete from tracker_occurrences where id = any(${idsOf(places.filter(leaves))}::bigint[]) returning pentest_id, state`;
  // Places that only a finding's history holds are in no list, so they are in no count.
  result.removed.occurrences += inSight(undo, removed).filter(({ state }) => state !== 'removed').length;

  for (const place of places) {
    const finding = affected.get(place.finding_id) ?? { id: place.finding_id, showed: false, hosts: [] };
    finding.showed ||= place.showed;
    if (leaves(place)) finding.hosts.push(place.host);
    affected.set(finding.id, finding);
  }
}

/** Gives the findings that the import had results in, by id. */
export async function undoPlaces(undo: Undo): Promise<Map<number, Affected>> {
  const { sql, importId } = undo;
  const affected = new Map<number, Affected>();
  for (const ids of inBatches(await placesOfImport(sql, importId))) await undoBatch(undo, ids, affected);
  for (const ids of inBatches([...affected.keys()], COSTLY_ROWS_PER_BATCH))
    await sql`
      delete from tracker_proposals
      where finding_id = any(${ids}::bigint[]) and request ->> 'kind' = 'occurrences' and not exists (
        select from jsonb_array_elements_text(request -> 'ids') as place (id),
          lateral (select from tracker_occurrences where id = place.id::bigint ${plannerFence(sql)}) o)`;
  return affected;
}

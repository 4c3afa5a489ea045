import { Refusal } from '../../core/refusal.ts';
import { inBatches, selectColumn } from '../../db/batches.ts';
import { plannerFence } from '../../db/planner.ts';
import type { Sql } from '../../platform/db.ts';
import type { Editor } from './author.ts';
import { type FindingEdit, PLACES_PER_BATCH } from './history/edit.ts';
import { deleteFinding } from './history/restore.ts';
import { revise } from './history/revise.ts';
import { internalAttachmentsOf } from './internal-attachments.ts';
import { evidenceOf, isAt } from './place-conditions.ts';
import { worstRating } from './rating.ts';
import { type FindingRow, getFindingRow } from './row.ts';
import { MAX_LOCATIONS } from './schemas.ts';

/** Where both findings have a place, the state that comes later here wins: nothing real is hidden by a merge. */
const PRECEDENCE = ['removed', 'false_positive', 'proposed', 'fixed', 'confirmed'];

/** In their order. The place that stands for the affected asset gives way to one at that very location. */
function placesToCopy(sql: Sql, { id, affected_asset }: FindingRow): Promise<number[]> {
  const asset = sql`${affected_asset}::text`;
  return selectColumn(
    sql,
    sql`
    select id from tracker_occurrences where finding_id = ${id} and state <> 'removed' and (
      location is not null or ${asset} is not null
        and not exists (select from tracker_occurrences o where ${isAt(sql, id, asset)} and state <> 'removed'))
    order by position, id`,
  );
}

/** The source keeps its own rows, so that it can be brought back whole. */
async function copyPlaces(edit: FindingEdit, source: FindingRow, ids: number[]): Promise<void> {
  const { sql, finding } = edit;
  const theirs = sql`(
    select *, (select id from tracker_occurrences o where ${isAt(sql, finding.id, sql`place`)}) as our_id,
      case when ${source.status === 'false_positive'} and state in ('confirmed', 'fixed') then 'false_positive'
        else state end as incoming_state
    from tracker_occurrences, coalesce(location, ${source.affected_asset}) as place
    where id = any(${ids}::bigint[]) ${plannerFence(sql)}) s`;
  const theirEvidence = sql`(select ${evidenceOf(sql)} from tracker_occurrences o where o.id = s.id)`;

  // A dismissed place stays dismissed, unless the other finding's is confirmed or fixed.
  const wins = sql`array_position(${PRECEDENCE}::text[], s.incoming_state) > array_position(${PRECEDENCE}::text[], o.state)
    and (o.state, s.incoming_state) <> ('false_positive', 'proposed')`;
  const bothConfirmed = sql`o.state in ('confirmed', 'fixed') and s.incoming_state in ('confirmed', 'fixed')`;
  await edit.updatePlaces(sql`
    update tracker_occurrences o set
      state = case when ${wins} then s.incoming_state else o.state end,
      retest_result = case when ${wins} then s.retest_result else o.retest_result end,
      answered = o.answered || s.answered,
      accepted = case when ${bothConfirmed} then o.accepted || s.accepted when ${wins} then s.accepted else o.accepted end,
      own_evidence = case
        when coalesce(o.own_evidence, s.own_evidence) is null then null
        when ${bothConfirmed} or o.state = s.incoming_state then concat_ws(e'\\n\\n', ${evidenceOf(sql)}, ${theirEvidence})
        when ${wins} then s.own_evidence else o.own_evidence end,
      note = nullif(concat_ws(e'\\n\\n', o.note, nullif(s.note, o.note)), ''),
      print_evidence = coalesce(o.print_evidence, s.print_evidence),
      by_hand = o.by_hand or s.by_hand
    from ${theirs} where o.id = s.our_id`);
  await edit.addPlaces(sql`
    insert into tracker_occurrences as o (
      pentest_id, finding_id, location, position, state, retest_result, note, own_evidence, answered, accepted,
      by_hand, proof, proof_declined, print_evidence, unmasked_md5, created_at)
    select pentest_id, ${finding.id}, place, position, incoming_state, retest_result, note, own_evidence, answered, accepted,
      by_hand, proof, proof_declined, print_evidence, unmasked_md5, created_at
    from ${theirs} where our_id is null order by position, id`);
  await sql`
    insert into tracker_results (occurrence_id, number, import_id, source, rule, evidence, matches, seen_at, imported_at)
    select o.id, r.number, r.import_id, r.source, r.rule, r.evidence, r.matches, r.seen_at, r.imported_at
    from ${theirs}, lateral (select id, state from tracker_occurrences o where o.id = s.our_id ${plannerFence(sql)}) o,
      lateral (select * from tracker_results where occurrence_id = s.id ${plannerFence(sql)}) r
    where s.incoming_state <> 'false_positive' or o.state = 'false_positive'
    on conflict do nothing`;
}

async function absorb(edit: FindingEdit, source: FindingRow): Promise<void> {
  const { sql, finding } = edit;
  for (const ids of inBatches(await placesToCopy(sql, source), PLACES_PER_BATCH))
    await copyPlaces(edit, source, ids);
  await sql`update tracker_finding_rules set finding_id = ${finding.id} where finding_id = ${source.id}`;
  // These stay behind with the field that shows them, since without it they would print.
  const staying = await internalAttachmentsOf(sql, source);
  await sql`
    update tracker_attachments set finding_id = ${finding.id}, merged_from = coalesce(merged_from, ${source.id})
    where finding_id = ${source.id} and id <> all(${staying}::bigint[])`;
  if (finding.status === 'draft' && source.status !== 'false_positive')
    await edit.set(worstRating([finding, source]));
  if (finding.retest_result === null)
    await edit.set({ retest_result: source.retest_result, retest_of: source.retest_of });
}

/**
 * Refuses to merge an accepted finding into a draft. Separate from the merge, because proposals that are
 * accepted together may accept the target afterwards.
 */
export async function requireNoneHidden(sql: Sql, targetId: number, sourceIds: number[]): Promise<void> {
  const [pair] = await sql<{ target: string; source: string }[]>`
    select t.ref as target, s.ref as source from tracker_findings t, tracker_findings s
    where t.id = ${targetId} and t.status = 'draft'
      and s.id = any(${sourceIds}::bigint[]) and s.status not in ('draft', 'false_positive') limit 1`;
  if (!pair) return;
  throw new Refusal(
    'conflict',
    `${pair.target} is a draft, so merging ${pair.source} into it would take that out of the report. Accept ${pair.target} first, or merge it into ${pair.source}`,
  );
}

export async function readSources(sql: Sql, target: FindingRow, ids: number[]): Promise<FindingRow[]> {
  if (ids.includes(target.id)) throw new Refusal('invalid', `${target.ref} cannot be merged into itself`);
  if (target.status === 'false_positive')
    throw new Refusal('conflict', `${target.ref} is a false positive, and would hide what is merged into it`);
  const sources: FindingRow[] = [];
  for (const id of new Set(ids)) sources.push(await getFindingRow(sql, id));
  const gone = sources.find(({ deleted_at }) => deleted_at !== null);
  if (gone) throw new Refusal('conflict', `${gone.ref} has been deleted or merged`);
  return sources;
}

/** The target keeps its write-up, and takes the others' places, attachments and scanner rules. */
export async function mergeFindings(
  sql: Sql,
  editor: Editor,
  target: FindingRow,
  ids: number[],
): Promise<boolean> {
  const sources = await readSources(sql, target, ids);
  const detail = `Merged ${sources.map(({ ref }) => ref).join(', ')}`;
  await revise(sql, editor, target.id, { action: 'merge', detail, merged: ids }, async (edit) => {
    // The place for the affected asset gets its location first, so that a source's place at that asset merges with it.
    const asset = sql`${target.affected_asset}::text`;
    await edit.setPlaces(
      sql`location is null and state <> 'removed' and ${asset} is not null
        and not exists (select from tracker_occurrences o where ${isAt(sql, target.id, asset)})`,
      sql`location = ${asset}`,
    );
    for (const source of sources) await absorb(edit, source);
  });
  const [{ count }] = await sql<[{ count: number }]>`
    select count(*) from tracker_occurrences where finding_id = ${target.id} and state <> 'removed'`;
  if (count > MAX_LOCATIONS)
    throw new Refusal(
      'too_large',
      `${target.ref} would have ${count} places, and a finding has at most ${MAX_LOCATIONS}`,
    );
  for (const { id } of sources) await deleteFinding(sql, editor, id, target);
  return true;
}

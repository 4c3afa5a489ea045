import { inBatches, selectColumn } from '../../../db/batches.ts';
import { plannerFence, withoutIndex } from '../../../db/planner.ts';
import { PLACES_PER_BATCH } from '../../findings/history/edit.ts';
import { isAt } from '../../findings/place-conditions.ts';
import type { Undo } from './outcome.ts';

export interface Merge {
  target: number;
  sources: number[];
  created_at: string;
}

/** Oldest first, with those that were split again. */
export function readMerges({ sql, pentestId, retestIds }: Undo): Promise<Merge[]> {
  return sql<Merge[]>`
    select f.id as target, merged as sources, r.created_at from tracker_findings f, lateral (
      select id, merged, created_at from tracker_revisions where finding_id = f.id and merged <> '{}' ${plannerFence(sql)}) r
    where f.pentest_id = any(${[pentestId, ...retestIds]}::bigint[]) order by r.id`;
}

/**
 * A split takes the results out of a merge's target, whose history keeps their places and edited evidence.
 * This copies the import's results there again, so that those places are undone like any other.
 */
export async function retraceMerge({ sql, importId }: Undo, merge: Merge): Promise<void> {
  const merged = sql`
    from tracker_results where occurrence_id = s.id and imported_at <= ${merge.created_at}::text::timestamptz`;
  const ids = await selectColumn(
    sql,
    sql`
    select id from tracker_occurrences s where finding_id = any(${merge.sources}::bigint[])
      and exists (select ${merged} and ${withoutIndex(sql, 'import_id')} = ${importId} ${plannerFence(sql)})`,
  );
  // A place that was restored after the split has no results, and stays if other imports saw it too.
  const isRestored = sql`state <> 'removed' and not by_hand
    and not exists (select from tracker_results where occurrence_id = o.id ${plannerFence(sql)})`;
  for (const batch of inBatches(ids, PLACES_PER_BATCH))
    await sql`
      insert into tracker_results (occurrence_id, number, import_id, source, rule, evidence, matches, seen_at, imported_at)
      select o.id, number, import_id, source, rule, evidence, matches, seen_at, imported_at
      from (select id, location as place from tracker_occurrences where id = any(${batch}::bigint[]) ${plannerFence(sql)}) s,
        lateral (
          select id, ${isRestored} as is_restored from tracker_occurrences o
          where ${isAt(sql, merge.target, sql`place`)} ${plannerFence(sql)}) o,
        lateral (select * ${merged} ${plannerFence(sql)}) r
      where import_id = ${importId} or is_restored
      on conflict do nothing`;
}

import { inTimedBatches, readColumn, readInBatches, rowsWithIds } from '../../db/long-reads.ts';
import { plannerFence } from '../../db/planner.ts';
import type { Fragment, Sql } from '../../platform/db.ts';

// A finding can have 100,000 places, and most of what is asked of one takes look-ups. So their ids are listed
// first, which is quick, and the places are then read in batches.

export const FINDINGS_AT_ONCE = 1000;
export const PLACES_AT_ONCE = 8000;

/** For each of the findings, the ids of its places in the order of its list. */
export async function placeListsOf(sql: Sql, findingIds: number[]): Promise<number[][]> {
  const lists: number[][] = [];
  await inTimedBatches(sql, findingIds, FINDINGS_AT_ONCE, async (ids) => {
    const places = sql`
      select to_json(array(
        select id from tracker_occurrences where finding_id = f.id and state <> 'removed' order by position, id))
      from unnest(${ids}::bigint[]) with ordinality as f (id, place) order by place`;
    lists.push(...(await readColumn<number[]>(sql, places)));
  });
  return lists;
}

export async function placeIdsOf(sql: Sql, findingIds: number[]): Promise<number[]> {
  return (await placeListsOf(sql, findingIds)).flat();
}

/** For `from`: these places `o`, with their findings `f`. */
export function placesWithIds(sql: Sql, ids: number[]): Fragment {
  return sql`${rowsWithIds(sql, 'tracker_occurrences', 'o', ids)}
    cross join lateral (select * from tracker_findings where id = o.finding_id ${plannerFence(sql)}) f`;
}

/** Those of the places that meet a condition on `o` and `f`, in the same order. */
export async function placesWhere(sql: Sql, ids: number[], condition: Fragment): Promise<number[]> {
  const rows = await readInBatches(
    sql,
    ids,
    PLACES_AT_ONCE,
    (batch) =>
      sql<{ id: number }[]>`select o.id from ${placesWithIds(sql, batch)} where ${condition} order by place`,
  );
  return rows.map(({ id }) => id);
}

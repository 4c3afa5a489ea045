import { inTimedBatches, readColumn, readInBatches, rowsWithIds } from '../../db/long-reads.ts';
import { plannerFence, readByIndexes } from '../../db/planner.ts';
import type { Fragment, Sql } from '../../platform/db.ts';
import { valuesText } from '../fields/filter.ts';
import { containsAnySpelling, longTextHas, searchTextHas } from '../hosts/text-search.ts';
import { findingsOfValues } from './naming.ts';
import { FINDINGS_AT_ONCE, PLACES_AT_ONCE, placeListsOf, placesWithIds } from './place-batches.ts';
import { isListed } from './place-conditions.ts';

// Every fragment here reads `tracker_findings f`.

/** The fields that its `search_text` lacks. */
export function otherFields(sql: Sql): Fragment[] {
  return [sql`cwe`, sql`"references"`, sql`cvss_vector`, valuesText(sql)];
}

function firstWith(sql: Sql, q: string, texts: Fragment): Fragment {
  return sql`(select text from (${texts} ${plannerFence(sql)}) texts (text) where ${longTextHas(sql, q, sql`text`)} limit 1)`;
}

/** A subquery of the first text that holds `q` in its attachments and comments. */
export function attachedTextWith(sql: Sql, q: string): Fragment {
  const texts = sql`
    select concat_ws(' ', name, caption) from tracker_attachments where finding_id = f.id
    union all select body from tracker_comments where finding_id = f.id`;
  return firstWith(sql, q, texts);
}

/**
 * A subquery of the first text that holds `q` in the place `o`. A scanner's evidence that a person has replaced
 * or turned down is on no page, so it does not count.
 */
function placeTextWith(sql: Sql, q: string): Fragment {
  const texts = sql`
    select concat_ws(' ', case when ${isListed(sql)} then o.location end, o.note, o.own_evidence, o.proof)
    union all select evidence from tracker_results
    where occurrence_id = o.id and (number <> all(o.answered) or o.own_evidence is null and number = any(o.accepted))`;
  return firstWith(sql, q, texts);
}

/** For each of the findings whose places hold `q`, the id of the first such place. */
async function firstPlacesWith(sql: Sql, findingIds: number[], q: string): Promise<Map<number, number>> {
  const firsts = new Map<number, number>();
  const places = (await placeListsOf(sql, findingIds)).flatMap((ids, at) =>
    ids.map((id) => ({ id, findingId: findingIds[at] as number })),
  );
  await inTimedBatches(sql, places, PLACES_AT_ONCE, async (batch) => {
    const ids = batch.filter(({ findingId }) => !firsts.has(findingId)).map(({ id }) => id);
    if (ids.length === 0) return;
    const rows = await readByIndexes(
      sql,
      sql<{ finding_id: number; id: number }[]>`
        select distinct on (o.finding_id) o.finding_id, o.id from ${placesWithIds(sql, ids)}
        where ${placeTextWith(sql, q)} is not null order by o.finding_id, place`,
    );
    for (const { finding_id, id } of rows) if (!firsts.has(finding_id)) firsts.set(finding_id, id);
  });
  return firsts;
}

/** A subquery of the first text that holds `q` in its places, if it is one of these findings. */
export async function placeTextAmong(sql: Sql, findingIds: number[], q: string): Promise<{ text: Fragment }> {
  const firsts = Object.fromEntries(await firstPlacesWith(sql, findingIds, q));
  // Wrapped, since awaiting a fragment would run it.
  return {
    text: sql`(
      select ${placeTextWith(sql, q)} from tracker_occurrences o
      where o.id = (${JSON.stringify(firsts)}::text::jsonb ->> f.id::text)::bigint)`,
  };
}

/** The ids of the findings that hold the text anywhere, or are listed under the asset that it names. */
export async function findingsMentioning(
  sql: Sql,
  pentests: Fragment,
  q: string,
  deleted = false,
): Promise<number[]> {
  const all = await readColumn(
    sql,
    sql`select id from tracker_findings where pentest_id = any(array${pentests}) and (deleted_at is not null) = ${deleted}`,
  );
  if (all.length === 0) return [];
  const holding = await readInBatches(
    sql,
    all,
    FINDINGS_AT_ONCE,
    (ids) => sql<{ id: number }[]>`
      select id from ${rowsWithIds(sql, 'tracker_findings', 'f', ids)}
      where ${searchTextHas(sql, q)} or ${containsAnySpelling(sql, q, otherFields(sql))} or exists ${attachedTextWith(sql, q)}`,
  );
  const hits = new Set([...holding.map(({ id }) => id), ...(await findingsOfValues(sql, pentests, [q]))]);
  const others = all.filter((id) => !hits.has(id));
  const inPlaces = await firstPlacesWith(sql, others, q);
  return all.filter((id) => hits.has(id) || inPlaces.has(id));
}

import { preferIndexOrder } from '../../db/planner.ts';
import type { Fragment, Sql } from '../../platform/db.ts';

const STRETCH_ROWS = 1000;

/**
 * Goes through a collection's dated rows, oldest first, so that no statement reads them all. `work` is given a
 * condition that holds for about a thousand; order its query by date, id and version. `among` must be a
 * condition that an index in that order answers.
 */
export async function inStretches(
  sql: Sql,
  collectionId: string,
  among: Fragment,
  work: (stretch: Fragment) => Promise<void>,
): Promise<void> {
  const rows = sql`collection_id = ${collectionId} and ${among}`;
  for (let rest = sql`${rows} and date_added >= '-infinity'`; ; ) {
    const [, [last]] = await sql.batch([
      preferIndexOrder(sql),
      sql<{ added: string; id: string | null }[]>`
        select date_added::text as added, id from opentaxii_stixobject where ${rest}
        order by date_added, id, version offset ${STRETCH_ROWS - 1} limit 1`,
    ]);
    if (!last) return work(rest);
    const end = sql`(${last.added}::text::timestamp, ${last.id ?? ''}::text)`;
    await work(sql`${rest} and (date_added, id) <= ${end}`);
    rest = sql`${rows} and (date_added, id) > ${end}`;
  }
}

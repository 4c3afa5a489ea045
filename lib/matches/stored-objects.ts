import { preferIndexOrder } from '../db/planner.ts';
import type { Sql } from '../platform/db.ts';
import { isWithin, noOtherVersion } from '../taxii/v2/selection.ts';

const BATCH_SIZE = 1000;

export interface FeedObject {
  id: string;
  type: string;
  /** Left as PostgreSQL's text, because it is only used as the cursor for the next batch. */
  dateAdded: string;
  /** Left as text, because PostgreSQL cannot look inside JSON that holds `\u0000`. */
  json: string | null;
}

interface Walk {
  collectionId: string;
  type: string;
  /** Later arrivals are left out, so that an object which is revised meanwhile still comes once. */
  until: string;
  ceiling: number | undefined;
}

async function lastArrival(sql: Sql, collectionId: string): Promise<string | undefined> {
  const [, [last]] = await sql.batch([
    preferIndexOrder(sql),
    sql<{ date_added: string }[]>`
      select date_added from opentaxii_stixobject where collection_id = ${collectionId} and date_added is not null
      order by date_added desc, id desc, version desc limit 1`,
  ]);
  return last?.date_added;
}

/** Ordered by arrival, which is the order on disk. Ordered by id, each row would cost a page read. */
async function batchAfter(
  sql: Sql,
  { collectionId, type, until, ceiling }: Walk,
  last: FeedObject | undefined,
): Promise<FeedObject[]> {
  const [, rows] = await sql.batch([
    preferIndexOrder(sql),
    sql<FeedObject[]>`
      select id, type, date_added::text as "dateAdded", serialized_data::text as json from opentaxii_stixobject o
      where collection_id = ${collectionId} and type <= ${type} and date_added <= ${until}::timestamp
        and (type, date_added, id) > (${type}, ${last?.dateAdded ?? '-infinity'}::text::timestamp, ${last?.id ?? ''})
        and ${noOtherVersion(sql, collectionId, sql`n.version > o.version and n.date_added <= ${until}::timestamp`)}
        and ${isWithin(sql, collectionId, ceiling)}
      order by type, date_added, id, version limit ${BATCH_SIZE}`,
  ]);
  return rows;
}

/** The latest version of each object of these types. The database reads a batch ahead of the caller. */
export async function* latestObjects(
  sql: Sql,
  collectionId: string,
  types: string[],
  ceiling: number | undefined,
): AsyncGenerator<FeedObject[]> {
  const until = await lastArrival(sql, collectionId);
  if (until === undefined) return;
  for (const type of types) {
    const walk = { collectionId, type, until, ceiling };
    let batch = await batchAfter(sql, walk, undefined);
    while (batch.length === BATCH_SIZE) {
      const next = batchAfter(sql, walk, batch.at(-1));
      // A failure is thrown below, and must not count as unhandled until then.
      next.catch(() => {});
      yield batch;
      batch = await next;
    }
    yield batch;
  }
}

import { plannerFence, preferIndexOrder } from '../../db/planner.ts';
import type { Fragment, Sql } from '../../platform/db.ts';
import type { Position } from '../v2/cursor.ts';
import type { Condition } from '../v2/match/conditions.ts';
import { storedRows } from '../v2/pages.ts';
import { LATEST, type ObjectFilter } from '../v2/parameters.ts';
import { isWantedVersion } from '../v2/selection.ts';
import { inForce, mayHold } from '../v2/value-holders.ts';
import type { BlocklistKind } from './kinds.ts';

const FIRST_BATCH_ROWS = 500;
const MAX_BATCH_ROWS = 5000;
const MAX_BATCH_BYTES = 2 * 1024 * 1024;

/** Neither a value nor JSON can hold it. */
export const ROW_END = '\x1e';

export interface BlocklistQuery {
  collectionId: string;
  kind: BlocklistKind;
  match: ObjectFilter;
  conditions: Condition[];
  addedAfter: string | undefined;
  now: string;
}

interface Batch extends Position {
  /** How many rows were looked at. The position is the last of them. */
  count: number;
  items: Uint8Array | null;
  longestItem: number;
  /** False if an item was longer than its share of the batch, and is missing. */
  isWhole: boolean;
}

/** A condition on the row `o`. A filter on versions chooses among the latest ones, and brings back no other. */
function isListed(sql: Sql, { collectionId, match, now }: BlocklistQuery): Fragment {
  const latest = { ...match, versions: LATEST, specVersions: undefined };
  const isNarrowed = match.versions !== LATEST || match.specVersions;
  return sql`
    o.blockable is not null and ${mayHold(sql, match)} and ${inForce(sql, now)} and ${isWantedVersion(sql, collectionId, latest)}
    and ${isNarrowed ? isWantedVersion(sql, collectionId, match) : sql`true`}`;
}

/** The rows are counted before they are judged, so a statement is short however few of them are listed. */
async function selectBatch(
  sql: Sql,
  query: BlocklistQuery,
  item: Fragment,
  after: Position | undefined,
  limit: number,
): Promise<Batch> {
  const {
    collectionId,
    match: { ids, valueKeys, isCommon },
    addedAfter,
  } = query;
  const match: ObjectFilter = {
    ids,
    valueKeys,
    isCommon,
    types: ['indicator'],
    versions: 'all',
    ceiling: undefined,
  };
  // The rows of one type come in order and within the limit, and sorting them again is slow.
  const order =
    ids || (valueKeys && !isCommon) ? sql`order by o.date_added, o.id, o.version limit ${limit}` : sql``;
  const fits = limit === 1 ? sql`true` : sql`octet_length(item) <= ${Math.floor(MAX_BATCH_BYTES / limit)}`;
  const [, [batch]] = await sql.batch([
    preferIndexOrder(sql),
    sql<[Batch]>`
      select count(*) as count, string_agg(item, ${new TextEncoder().encode(ROW_END)}::bytea) filter (where ${fits}) as items,
        coalesce(max(octet_length(item)), 0) as "longestItem", bool_and(${fits}) is not false as "isWhole",
        max(date_added) as "dateAdded", (array_agg(id))[count(*)] as id, (array_agg(version))[count(*)] as version
      from (
        select o.date_added, o.id, o.version, case when ${isListed(sql, query)} then ${item} end as item
        from ${storedRows(sql, { collectionId, match, paging: { addedAfter, after, limit } }, limit)}
        ${order} ${plannerFence(sql)}
      ) found`,
  ]);
  return batch;
}

/** It leaves room for items twice as long. A running sum of their sizes would be exact, but is slow. */
function rowsAfter({ count, longestItem }: Batch): number {
  return Math.min(2 * count, MAX_BATCH_ROWS, Math.ceil(MAX_BATCH_BYTES / (2 * longestItem)));
}

/**
 * The items of the listed rows, joined by `ROW_END`, in the order of their arrival. `item` gives the bytes for
 * a row `o`, or null. Each batch is a query of its own, so a slow client holds no connection.
 */
export async function* batchesOf(sql: Sql, query: BlocklistQuery, item: Fragment): AsyncGenerator<string> {
  if (query.match.types?.includes('indicator') === false) return;
  const decoder = new TextDecoder();
  let after: Position | undefined;
  let batch = await selectBatch(sql, query, item, after, FIRST_BATCH_ROWS);
  while (batch.count > 0) {
    if (batch.isWhole) after = batch;
    // The database reads the next batch while this one is worked on.
    const next = selectBatch(sql, query, item, after, rowsAfter(batch));
    next.catch(() => {});
    // The driver sends the query only once this task has ended.
    await new Promise((resolve) => setTimeout(resolve));
    if (batch.isWhole && batch.items) yield decoder.decode(batch.items);
    batch = await next;
  }
}

import { perPool } from '../db/per-pool.ts';
import { plannerFence, preferIndexOrder } from '../db/planner.ts';
import type { Db, Sql } from '../platform/db.ts';
import type { Position } from '../taxii/v2/cursor.ts';
import { inForce } from '../taxii/v2/value-holders.ts';
import { type Feed, isLatestShown, SEARCHED_TYPES } from './candidates.ts';

const BATCH_ROWS = 2000;
/** Another program's deletion leaves no trace, so only age can end the counts from before it. */
const MAX_AGE_MS = 60 * 60 * 1000;

export interface Counts {
  searched: number;
  unreadable: number;
}

interface Batch extends Counts, Position {
  /** How many rows were looked at. The position is the last of them. */
  rows: number;
  /** When one of them next comes into force or expires, in milliseconds. */
  changesAt: number | null;
}

interface State {
  /** The transaction that last updated the collection's row, as every writer does. */
  writer: string;
  /** Later arrivals are left out, so that an object which is revised meanwhile counts once. */
  lastArrival: string | null;
}

/** By collection and ceiling. */
const keptOf = perPool(() => new Map<string, State & { counts: Counts; from: number; until: number }>());

async function stateOf(sql: Sql, collectionId: string): Promise<State | undefined> {
  const [, [state]] = await sql.batch([
    preferIndexOrder(sql),
    sql<State[]>`
      select xmin::text as writer, (
        select date_added from opentaxii_stixobject where collection_id = ${collectionId} and date_added is not null
        order by date_added desc, id desc, version desc limit 1)::text as "lastArrival"
      from opentaxii_collection where id = ${collectionId}`,
  ]);
  return state;
}

async function countBatch(sql: Sql, feed: Feed, type: string, after: Position, end: string): Promise<Batch> {
  const [now, last] = [sql`${feed.now}::text::timestamp`, sql`${end}::text::timestamp`];
  const [, [batch]] = await sql.batch([
    preferIndexOrder(sql),
    sql<[Batch]>`
      select count(*) as rows, count(*) filter (where shown and in_force and unreadable is null) as searched,
        count(*) filter (where shown and in_force and unreadable) as unreadable,
        1000 * extract(epoch from min(changes_at) filter (where shown))::float8 as "changesAt",
        max(date_added)::text as "dateAdded", (array_agg(id))[count(*)] as id,
        (array_agg(version))[count(*)]::text as version
      from (
        select o.date_added, o.id, o.version, o.unreadable, ${inForce(sql, feed.now)} as in_force,
          (${isLatestShown(sql, feed, sql`n.date_added <= ${last}`)}) as shown,
          case when o.valid_from > ${now} then o.valid_from when o.valid_until > ${now} then o.valid_until end as changes_at
        from opentaxii_stixobject o
        where o.collection_id = ${feed.collectionId} and o.type <= ${type} and o.date_added <= ${last}
          and (o.type, o.date_added, o.id, o.version)
            > (${type}, ${after.dateAdded}::text::timestamp, ${after.id}::text, ${after.version}::text::timestamp)
        order by o.type, o.date_added, o.id, o.version limit ${BATCH_ROWS} ${plannerFence(sql)}
      ) found`,
  ]);
  return batch;
}

async function* batchesOf(sql: Sql, feed: Feed, lastArrival: string): AsyncGenerator<Batch> {
  for (const type of SEARCHED_TYPES) {
    for (
      let after: Position | undefined = { dateAdded: '-infinity', id: '', version: '-infinity' };
      after;
    ) {
      const batch: Batch = await countBatch(sql, feed, type, after, lastArrival);
      yield batch;
      after = batch.rows === BATCH_ROWS ? batch : undefined;
    }
  }
}

/**
 * Counts the current objects that a search covers, and the broken patterns. That takes longer as a collection
 * grows, so a large one's counts are kept until it is written to or one of its objects' dates passes.
 */
export async function countsOf(db: Db, reads: Sql, feed: Feed): Promise<Counts> {
  const counts = { searched: 0, unreadable: 0 };
  const state = await stateOf(reads, feed.collectionId);
  if (!state?.lastArrival) return counts;
  const [key, now] = [`${feed.collectionId} ${feed.ceiling}`, Date.parse(feed.now)];
  const kept = keptOf(db).get(key);
  // A post in pieces updates the collection's row before its objects arrive.
  const isSame = kept?.writer === state.writer && kept.lastArrival === state.lastArrival;
  if (isSame && kept.from <= now && now < kept.until) return kept.counts;

  let [rows, until] = [0, now + MAX_AGE_MS];
  for await (const batch of batchesOf(reads, feed, state.lastArrival)) {
    rows += batch.rows;
    counts.searched += batch.searched;
    counts.unreadable += batch.unreadable;
    until = Math.min(until, batch.changesAt ?? until);
  }
  if (rows > BATCH_ROWS) keptOf(db).set(key, { ...state, counts, from: now, until });
  return counts;
}

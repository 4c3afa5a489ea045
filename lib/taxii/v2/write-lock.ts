import { Semaphore } from '../../core/semaphore.ts';
import { databaseBusy } from '../../db/errors.ts';
import { perPool } from '../../db/per-pool.ts';
import { reaching, type Splitting } from '../../db/pieces.ts';
import { preferIndexOrder } from '../../db/planner.ts';
import { maxWaitMs, transaction } from '../../db/transaction.ts';
import type { Db, Sql } from '../../platform/db.ts';
import { collectionAreas } from '../pieces.ts';
import { noSuchCollection } from './collections.ts';
import { DateAddedSequence } from './date-added.ts';

/** Writers of one collection wait here, where they hold no connection that readers need. */
const queuesOf = perPool(() => new Map<string, { semaphore: Semaphore; writers: number }>());

async function inWriteQueue<Result>(
  db: Db,
  collectionId: string,
  task: () => Promise<Result>,
): Promise<Result> {
  const queues = queuesOf(db);
  const queue = queues.get(collectionId) ?? { semaphore: new Semaphore(1), writers: 0 };
  queues.set(collectionId, queue);
  queue.writers++;
  try {
    const ms = maxWaitMs(db);
    return await queue.semaphore.take(task, ms ? { ms, refusal: databaseBusy } : undefined);
  } finally {
    if (--queue.writers === 0) queues.delete(collectionId);
  }
}

/** A collection's only writer, inside its transaction. */
export interface Writer {
  sql: Sql;
  collectionId: string;
  /** Read under the lock, so it cannot change during the write. */
  maxTlp: string | null;
  /** Assigns `date_added` values later than any that the collection has ever had. */
  arrivals: DateAddedSequence;
}

/**
 * Runs `work` as the collection's only writer, on any server. The lock lasts until the commit, so dates rise
 * in commit order and a polling client cannot miss an object.
 */
export function writeCollection<Result>(
  db: Db,
  collectionId: string,
  work: (writer: Writer) => Promise<Result>,
  splitting?: Splitting,
): Promise<Result> {
  return inWriteQueue(db, collectionId, () =>
    transaction(
      reaching(db, collectionAreas(collectionId)),
      async (sql) => {
        const newest = sql`(
        select date_added from opentaxii_stixobject
        where collection_id = ${collectionId} and date_added < 'infinity'
        order by date_added desc, id desc, version desc limit 1)`;
        const [, , [mark]] = await sql.batch([
          preferIndexOrder(sql),
          // A separate statement, so that the next one sees the rows of the writer that this one waited for.
          sql`select from opentaxii_collection where id = ${collectionId} for no key update`,
          // `last_date_added` keeps the dates of deleted rows from being used again.
          sql<{ after: string; max_tlp: string | null }[]>`
          update opentaxii_collection
          set last_date_added = greatest(last_date_added, clock_timestamp() at time zone 'utc', ${newest})
          where id = ${collectionId} returning last_date_added as after, max_tlp`,
        ]);
        if (!mark) throw noSuchCollection(collectionId);
        return work({ sql, collectionId, maxTlp: mark.max_tlp, arrivals: new DateAddedSequence(mark.after) });
      },
      splitting,
    ),
  );
}

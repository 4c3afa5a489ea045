import { databaseBusy } from '../../db/errors.ts';
import { perPool } from '../../db/per-pool.ts';
import { maxWaitMs, transaction } from '../../db/transaction.ts';
import { Turns } from '../../http/turns.ts';
import type { Db, Sql } from '../../platform/db.ts';
import { noSuchCollection } from './collections.ts';
import { preferIndexOrder } from './selection.ts';

/** Writers of one collection wait here, where they hold no connection that readers need. */
const queuesOf = perPool(() => new Map<string, { turns: Turns; writers: number }>());

async function inTurn<Result>(db: Db, collectionId: string, task: () => Promise<Result>): Promise<Result> {
  const queues = queuesOf(db);
  const queue = queues.get(collectionId) ?? { turns: new Turns(1), writers: 0 };
  queues.set(collectionId, queue);
  queue.writers++;
  try {
    const ms = maxWaitMs(db);
    return await queue.turns.take(task, ms ? { ms, refusal: databaseBusy } : undefined);
  } finally {
    if (--queue.writers === 0) queues.delete(collectionId);
  }
}

/**
 * Runs `work` as the collection's only writer, on any server. It may use the `count` microseconds
 * after `base` for `date_added`: they lie above every date that the collection has ever held. As the
 * lock lasts until the commit, dates rise in commit order, and a poller cannot pass an object by.
 */
export function writeCollection<Result>(
  db: Db,
  collectionId: string,
  count: number,
  work: (sql: Sql, base: string) => Promise<Result>,
): Promise<Result> {
  return inTurn(db, collectionId, () =>
    transaction(db, async (sql) => {
      const span = sql`${count}::int * interval '1 microsecond'`;
      const [, [reserved]] = await sql.batch([
        preferIndexOrder(sql),
        // Other programs add rows without raising the mark, so the newest row counts as well.
        sql<{ base: string }[]>`
          update opentaxii_collection
          set last_date_added = ${span} + greatest(last_date_added, clock_timestamp() at time zone 'utc', (
            select date_added from opentaxii_stixobject
            where collection_id = ${collectionId} and date_added is not null
            order by date_added desc, id desc, version desc limit 1))
          where id = ${collectionId}
          returning last_date_added - ${span} as base`,
      ]);
      if (!reserved) throw noSuchCollection(collectionId);
      return work(sql, reserved.base);
    }),
  );
}

import type { Db, Sql } from '../../platform/db.ts';
import { writeCollection } from '../v2/write-lock.ts';
import { BATCH_ROWS, deleteInBatches } from './batches.ts';
import type { DeletionReply } from './replies.ts';

/** Removes the object versions that arrived before an instant, oldest first. */
export async function pruneObjects(
  db: Db,
  collectionId: string,
  addedBefore: string,
  dryRun: boolean,
  record: (sql: Sql, batch: { deleted: number }) => Promise<void>,
): Promise<DeletionReply> {
  const oldRows = db`
    opentaxii_stixobject where collection_id = ${collectionId} and date_added < ${addedBefore}::text::timestamp`;
  if (dryRun) {
    const [{ count }] = await db<[{ count: number }]>`select count(*) from ${oldRows}`;
    return { deleted: count, more: false };
  }
  // Taking the lock raises the collection's mark, so a deleted row's date is never given out again.
  return deleteInBatches([collectionId], (id) =>
    writeCollection(db, id, async ({ sql }) => {
      const { count } = await sql`
        delete from opentaxii_stixobject where pk = any(array(
          select pk from ${oldRows} order by date_added, id, version limit ${BATCH_ROWS}))`;
      if (count > 0) await record(sql, { deleted: count });
      return count;
    }),
  );
}

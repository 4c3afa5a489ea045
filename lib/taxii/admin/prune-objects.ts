import type { DeletionReply } from '../../db/delete-in-batches.ts';
import { BATCH_ROWS, deleteInBatches } from '../../db/delete-in-batches.ts';
import type { Db, Sql } from '../../platform/db.ts';
import { storedLevel } from '../tlp/levels.ts';
import { versionsOf } from '../v2/selection.ts';
import { writeCollection } from '../v2/write-lock.ts';

/** Removes the object versions that arrived before an instant, oldest first. */
export async function pruneObjects(
  db: Db,
  collectionId: string,
  addedBefore: string,
  dryRun: boolean,
  record: (sql: Sql, batch: { deleted: number }) => Promise<void>,
): Promise<DeletionReply> {
  const before = db`${addedBefore}::text::timestamp`;
  // A TLP-marked version stays while an older one does, since deleting it could expose the older.
  const oldRows = db`
    opentaxii_stixobject o where collection_id = ${collectionId} and date_added < ${before}
      and (${storedLevel(db, 'o')} <= 0 or (
        select true from ${versionsOf(db, collectionId, db`o.id`)} and n.version < o.version and n.date_added >= ${before}
        order by n.id, n.version limit 1) is null)`;
  if (dryRun) {
    const [{ count }] = await db<[{ count: number }]>`select count(*) from ${oldRows}`;
    return { deleted: count, more: false };
  }
  // `writeCollection` raises `last_date_added`, so a deleted row's date is never used again.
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

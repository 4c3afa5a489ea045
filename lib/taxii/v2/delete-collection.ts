import { isDiskFull } from '../../core/disk-full.ts';
import { codeOf } from '../../core/errors.ts';
import { isSplitting } from '../../db/pieces.ts';
import { preferIndexOrder } from '../../db/planner.ts';
import { hasRoom } from '../../db/room.ts';
import type { Db, Fragment, Sql } from '../../platform/db.ts';
import { revokeEverywhere } from '../accounts/permissions.ts';
import { inPieces } from '../pieces.ts';
import { inStretches } from './stretches.ts';
import { type Writer, writeCollection } from './write-lock.ts';

/** Deletes it with its objects and everyone's rights on it. `record` runs in the same transaction. */
export async function deleteCollection(
  db: Db,
  id: string,
  record: (sql: Sql) => Promise<void>,
): Promise<void> {
  async function work({ sql }: Writer): Promise<void> {
    // The cascade would be one statement, which nothing can interrupt on the embedded database.
    const emptied: Fragment[] = [];
    await inStretches(sql, id, sql`true`, async (stretch) => {
      const keys = sql`select pk from opentaxii_stixobject where ${stretch} order by date_added, id, version`;
      await sql`delete from opentaxii_stixobject where pk = any(array(${keys}))`;
      emptied.push(keys);
    });
    // The first read after a piece's commit clears its dead rows away. That too would all fall to the cascade.
    if (isSplitting(db)) for (const keys of emptied) await sql.batch([preferIndexOrder(sql), sql`${keys}`]);
    await sql`delete from opentaxii_collection where id = ${id}`;
    await revokeEverywhere(sql, [id]);
    await record(sql);
  }
  // Pieces keep a copy of each row until the end. Without room for that, everyone waits instead.
  const whole = (): Promise<void> => writeCollection(db, id, work);
  if (!(await hasRoom(db))) return whole();
  await writeCollection(db, id, work, inPieces).catch((error) =>
    isDiskFull(error) || codeOf(error) === 'no_room' ? whole() : Promise.reject(error),
  );
}

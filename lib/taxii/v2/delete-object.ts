import type { Db } from '../../platform/db.ts';
import type { Match } from './parameters.ts';
import { isWantedVersion, versionsOf } from './selection.ts';
import { writeCollection } from './write-lock.ts';

/** Removes the matching versions of an object, and says whether there were any. */
export function deleteObject(db: Db, collectionId: string, id: string, match: Match): Promise<boolean> {
  // Taking the lock raises the collection's mark, so a deleted row's date is never given out again.
  return writeCollection(db, collectionId, 0, async (sql) => {
    // Unlike a read, this takes older specification versions too, or they would come back into view.
    const isWanted =
      match.versions === 'all' && !match.specVersions ? sql`true` : isWantedVersion(sql, collectionId, match);
    const { count } = await sql`
      delete from opentaxii_stixobject where pk = any(array(
        select o.pk
        from (select n.* from ${versionsOf(sql, collectionId, id)} order by n.id, n.version offset 0) o
        where ${isWanted}))`;
    return count > 0;
  });
}

import { Refusal } from '../../core/refusal.ts';
import { plannerFence } from '../../db/planner.ts';
import type { Db } from '../../platform/db.ts';
import { recordEvent } from '../audit/record.ts';
import type { Actor } from '../audit/replies.ts';
import type { CollectionAccess } from './access.ts';
import { mayChange, NOT_THE_OWNER } from './admission.ts';
import type { ObjectFilter } from './parameters.ts';
import { isWantedVersion, isWithin, versionsOf } from './selection.ts';
import { writeCollection } from './write-lock.ts';

/** Removes the matching versions of an object that the caller may see, and counts them. */
export function deleteObject(
  db: Db,
  access: CollectionAccess,
  id: string,
  match: ObjectFilter,
  actor: Actor,
): Promise<number> {
  return writeCollection(db, access.collection.id, async ({ sql, collectionId }) => {
    // Unlike a read, this includes older specification versions, which would otherwise become visible.
    const isWanted =
      match.versions === 'all' && !match.specVersions
        ? isWithin(sql, collectionId, match.ceiling)
        : isWantedVersion(sql, collectionId, match);
    const rows = await sql<{ pk: string; owner_id: number | null; wanted: boolean }[]>`
      select o.pk, o.owner_id, ${isWanted} as wanted
      from (select n.* from ${versionsOf(sql, collectionId, id)} order by n.id, n.version ${plannerFence(sql)}) o`;
    const keys = rows.filter(({ wanted }) => wanted).map(({ pk }) => pk);
    if (keys.length === 0) return 0;
    if (!rows.every(({ owner_id }) => mayChange(access, owner_id)))
      throw new Refusal(
        'forbidden',
        `${NOT_THE_OWNER}; only it, a curator or an administrator may delete it`,
      );
    await sql`delete from opentaxii_stixobject where pk = any(${keys}::uuid[])`;
    const details = { deleted: keys.length, objects: { deleted: [id] } };
    await recordEvent(sql, actor, { action: 'objects.delete', collection: access.collection, details });
    return keys.length;
  });
}

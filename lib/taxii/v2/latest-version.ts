import { preferIndexOrder } from '../../db/planner.ts';
import type { RoundTrip } from '../../db/round-trip.ts';
import { UNDEFINED } from '../tlp/levels.ts';
import type { Position } from './cursor.ts';
import { objectListing } from './listings.ts';
import type { ObjectPage } from './pages.ts';

/** Requests share this read, so a large object would hold up the others. */
const MAX_STORED_BYTES = 16 * 1024;

/**
 * A fast path for the page that `readPage` returns for each of these objects alone, without filters. It omits
 * the objects that need the full query, such as one with another version of a later or unknown specification
 * version.
 */
export async function readLatestVersions(
  trip: RoundTrip,
  collectionId: string,
  ids: string[],
): Promise<Map<string, ObjectPage & { level: number }>> {
  const { sql } = trip;
  const [, rows] = await Promise.all([
    trip.send(preferIndexOrder(sql)),
    trip.send(sql<(Position & Pick<ObjectPage, 'items'> & { level: number })[]>`
      select ${objectListing.item(sql)} as items, date_added as "dateAdded", o.id, version,
        coalesce(tlp, ${UNDEFINED}) as level
      from unnest(${ids}::text[]) wanted (id), lateral (
        select * from opentaxii_stixobject n
        where n.collection_id = ${collectionId} and n.id between wanted.id and wanted.id
        order by n.id desc, n.version desc limit 1
      ) o
      where spec_version in ('2.0', '2.1') and isfinite(date_added) and version is not null
        and pg_column_size(serialized_data) <= ${MAX_STORED_BYTES} and (
          select true from opentaxii_stixobject n
          where n.collection_id = o.collection_id and n.id between o.id and o.id
            and (n.spec_version <= o.spec_version) is not true
          order by n.id, n.version limit 1
        ) is null`),
  ]);
  return new Map(
    rows.map((row) => [
      row.id,
      { items: row.items, count: 1, firstAdded: row.dateAdded, last: row, more: false, level: row.level },
    ]),
  );
}

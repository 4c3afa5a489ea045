import type { Sql } from '../../platform/db.ts';
import type { Position } from './cursor.ts';
import { objectListing } from './listings.ts';
import type { Page } from './pages.ts';
import { preferIndexOrder } from './selection.ts';

/**
 * A short cut to the page that `readPage` gives for one object and no filters. Undefined unless the
 * answer is plainly the latest version alone: not if it is missing, or another version has a later
 * or unknown specification version.
 */
export async function readLatestVersion(
  sql: Sql,
  collectionId: string,
  id: string,
): Promise<Page | undefined> {
  const [, [row]] = await sql.batch([
    preferIndexOrder(sql),
    sql<(Position & Pick<Page, 'items'>)[]>`
      select ${objectListing.item(sql)} as items, date_added as "dateAdded", id, version
      from (
        select * from opentaxii_stixobject
        where collection_id = ${collectionId} and id between ${id} and ${id}
        order by id desc, version desc limit 1
      ) o
      where spec_version in ('2.0', '2.1') and isfinite(date_added) and version is not null and (
        select true from opentaxii_stixobject n
        where n.collection_id = o.collection_id and n.id between o.id and o.id
          and (n.spec_version <= o.spec_version) is not true
        order by n.id, n.version limit 1
      ) is null`,
  ]);
  return row && { items: row.items, firstAdded: row.dateAdded, last: row, more: false };
}

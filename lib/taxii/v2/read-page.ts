import { preferIndexOrder } from '../../db/planner.ts';
import type { Fragment, Sql } from '../../platform/db.ts';
import type { Position } from './cursor.ts';
import { objectListing } from './listings.ts';
import { type ListingQuery, readMatchingPage } from './match/matching-page.ts';
import { candidates, MAX_PAGE_BYTES, type ObjectPage } from './pages.ts';

interface PageRow extends Position {
  /** The page's items, then that of the row after it. */
  joined: Uint8Array<ArrayBuffer> | null;
  /** The length of that last one, with its comma. */
  room: number;
  count: number;
  firstAdded: string;
  /** The date of the row after the page. */
  nextAdded: string | null;
  /** The page may lack rows: too many others were in the way, or one is larger than its share of a page. */
  isCut: boolean;
}

/**
 * The database joins the items, which costs far less than sending and decoding a row for each. It joins one
 * too many, since numbering the rows to leave that out would slow it by a third.
 */
async function selectPage(sql: Sql, query: ListingQuery): Promise<PageRow> {
  const { limit } = query.paging;
  const ofLast = (column: Fragment): Fragment => sql`(array_agg(${column}))[least(count(*), ${limit})]`;
  const ofNext = (column: Fragment): Fragment => sql`(array_agg(${column}))[${limit + 1}]`;
  const { rows, endsEarly } = candidates(sql, query, limit + 1);
  const share = Math.floor(MAX_PAGE_BYTES / limit);
  // Judged by its size on disk first, so that a statement never unpacks many large objects.
  const isLarge =
    query.listing === objectListing ? sql`pg_column_size(o.serialized_data) > ${share}` : sql`false`;
  const [, [page]] = await sql.batch([
    preferIndexOrder(sql),
    sql<[PageRow]>`
      select string_agg(item, ',') filter (where octet_length(item) <= ${share}) as joined,
        coalesce(${ofNext(sql`octet_length(item)`)} + 1, 0) as room,
        (bool_or(is_cut or octet_length(item) > ${share}) or case when count(*) <= ${limit} then ${endsEarly} end)
          is true as "isCut",
        least(count(*), ${limit}) as count, min(date_added) as "firstAdded", ${ofNext(sql`date_added`)} as "nextAdded",
        ${ofLast(sql`date_added`)} as "dateAdded", ${ofLast(sql`id`)} as id, ${ofLast(sql`version`)} as version
      from (
        select o.date_added, o.id, o.version, o.is_cut or ${isLarge} as is_cut,
          case when (${isLarge}) is not true then ${query.listing.item(sql)} end as item
        from ${rows}
        order by o.date_added, o.id, o.version limit ${limit + 1}
      ) page`,
  ]);
  return page;
}

/** Undefined when nothing matches. */
export async function readPage(sql: Sql, query: ListingQuery): Promise<ObjectPage | undefined> {
  if (query.conditions.length > 0) return readMatchingPage(sql, query);
  const { joined, room, count, firstAdded, nextAdded, isCut, ...last } = await selectPage(sql, query);
  const endsBetweenEqualDates = nextAdded === last.dateAdded && firstAdded !== last.dateAdded;
  if (isCut || endsBetweenEqualDates) return readMatchingPage(sql, query);
  if (!joined || joined.length <= room) return undefined;
  const items = joined.subarray(0, joined.length - room);
  return { items, room, count, firstAdded, last, more: nextAdded !== null };
}

import { preferIndexOrder } from '../../db/planner.ts';
import type { Fragment, Sql } from '../../platform/db.ts';
import type { Position } from './cursor.ts';
import { objectListing } from './listings.ts';
import { type ListingQuery, readMatchingPage } from './match/matching-page.ts';
import { candidates, MAX_PAGE_BYTES, type ObjectPage } from './pages.ts';

/** Enough for the envelope around a page, unless its cursor holds a very long id. */
const ENVELOPE_ROOM = 256;

interface PageRow extends Position {
  items: Uint8Array<ArrayBuffer> | null;
  count: number;
  firstAdded: string;
  /** The date of the row after the page. */
  nextAdded: string | null;
  /** The page may lack rows: too many others were in the way, or one is larger than its share of a page. */
  isCut: boolean;
}

/** The database joins the items, which costs far less than sending and decoding a row for each. */
async function selectPage(sql: Sql, query: ListingQuery, endBefore: string): Promise<PageRow> {
  const { limit } = query.paging;
  const lastShown = (column: Fragment): Fragment =>
    sql`(array_agg(${column}) filter (where shown))[count(*) filter (where shown)]`;
  const { rows, endsEarly } = candidates(sql, query, limit + 1);
  const share = Math.floor(MAX_PAGE_BYTES / limit);
  // Judged by its size on disk first, so that a statement never unpacks many large objects.
  const isLarge =
    query.listing === objectListing ? sql`pg_column_size(o.serialized_data) > ${share}` : sql`false`;
  const [, [page]] = await sql.batch([
    preferIndexOrder(sql),
    sql<[PageRow]>`
      select string_agg(case when place = 1 then textsend(repeat(' ', ${ENVELOPE_ROOM})) || item else item end, ',')
          filter (where shown and octet_length(item) <= ${share}) as items, count(*) filter (where shown) as count,
        (bool_or(is_cut or octet_length(item) > ${share}) or case when count(*) <= ${limit} then ${endsEarly} end)
          is true as "isCut",
        min(date_added) as "firstAdded", min(date_added) filter (where not shown) as "nextAdded",
        max(date_added) filter (where shown) as "dateAdded", ${lastShown(sql`id`)} as id, ${lastShown(sql`version`)} as version
      from (
        select *, count(item) over so_far as place,
          row_number() over so_far <= ${limit} and date_added < ${endBefore}::timestamp as shown
        from (
          select o.date_added, o.id, o.version, o.is_cut or ${isLarge} as is_cut,
            case when (${isLarge}) is not true then ${query.listing.item(sql)} end as item
          from ${rows}
          order by o.date_added, o.id, o.version limit ${limit + 1}
        ) found
        window so_far as (rows unbounded preceding)
      ) page`,
  ]);
  return page;
}

/** Undefined when nothing matches. */
export async function readPage(sql: Sql, query: ListingQuery): Promise<ObjectPage | undefined> {
  if (query.conditions.length > 0) return readMatchingPage(sql, query);
  let page = await selectPage(sql, query, 'infinity');
  if (page.isCut) return readMatchingPage(sql, query);
  // Never end a page between equal dates: a client that continues with `added_after` would skip the rest.
  if (page.nextAdded === page.dateAdded && page.firstAdded !== page.dateAdded) {
    const shorter = await selectPage(sql, query, page.dateAdded);
    if (shorter.items && !shorter.isCut) page = shorter;
  }
  const { items, count, firstAdded, nextAdded, isCut, ...last } = page;
  return items
    ? { items, count, room: ENVELOPE_ROOM, firstAdded, last, more: nextAdded !== null }
    : undefined;
}

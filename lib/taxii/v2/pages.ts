import { plannerFence, preferIndexOrder } from '../../db/planner.ts';
import type { Fragment, Sql } from '../../platform/db.ts';
import type { Position } from './cursor.ts';
import type { ObjectFilter, Paging } from './parameters.ts';
import { isWantedVersion, versionsOf } from './selection.ts';
import { holdersOf } from './value-holders.ts';

/** A page of objects ends with the one that takes it past this size. */
export const MAX_PAGE_BYTES = 32 * 1024 * 1024;

/** Enough for the envelope around a page, unless its cursor holds a very long id. */
const ENVELOPE_ROOM = 256;

export interface PageQuery {
  collectionId: string;
  match: ObjectFilter;
  paging: Paging;
  /** An expression over a stored row, giving its JSON as UTF-8 bytes. */
  item: Fragment;
}

export interface ObjectPage {
  /** The items' JSON, joined by commas. */
  items: Uint8Array<ArrayBuffer>;
  /** How many spare bytes come first in `items`. */
  room?: number;
  count: number;
  firstAdded: string;
  last: Position;
  more: boolean;
}

interface PageRow extends Position {
  items: Uint8Array<ArrayBuffer> | null;
  count: number;
  firstAdded: string;
  /** The date of the row after the page. */
  nextAdded: string | null;
}

/** The date, id and version that the page starts after. */
function startOf(sql: Sql, { addedAfter, after }: Paging): Fragment {
  if (after && (!addedAfter || after.dateAdded > addedAfter)) {
    return sql`${after.dateAdded}::timestamp, ${after.id}::text, ${after.version}::timestamp`;
  }
  return sql`${addedAfter ?? '-infinity'}::timestamp + interval '1 microsecond', '', '-infinity'::timestamp`;
}

/** A `from` item `o` that holds at least the first `count` matching rows, found by the best index. */
export function candidates(
  sql: Sql,
  { collectionId, match, paging }: Omit<PageQuery, 'item'>,
  count: number,
): Fragment {
  const start = startOf(sql, paging);
  const isWanted = isWantedVersion(sql, collectionId, match);
  const ofType = match.types ? sql`and o.type = any(${match.types}::text[])` : sql``;
  if (match.ids) {
    return sql`
      unnest(${match.ids}::text[]) wanted (id),
      lateral (select n.* from ${versionsOf(sql, collectionId, sql`wanted.id`)} order by n.id, n.version ${plannerFence(sql)}) o
      where (o.date_added, o.id, o.version) > (${start}) and ${isWanted} ${ofType}`;
  }
  if (match.valueKeys) {
    return sql`
      ${holdersOf(sql, match.valueKeys)}
      where o.collection_id = ${collectionId} and (o.date_added, o.id, o.version) > (${start}) and ${isWanted} ${ofType}`;
  }
  if (match.types) {
    return sql`
      unnest(${match.types}::text[]) wanted (type),
      lateral (
        select o.* from opentaxii_stixobject o
        where o.collection_id = ${collectionId} and o.type <= wanted.type
          and (o.type, o.date_added, o.id, o.version) > (wanted.type, ${start}) and ${isWanted}
        order by o.type, o.date_added, o.id, o.version limit ${count}
      ) o`;
  }
  return sql`
    opentaxii_stixobject o
    where o.collection_id = ${collectionId} and (o.date_added, o.id, o.version) > (${start}) and ${isWanted}`;
}

/** The database joins the items, which costs far less than sending and decoding a row for each. */
async function selectPage(sql: Sql, query: PageQuery, endBefore: string): Promise<PageRow> {
  const { limit } = query.paging;
  const lastShown = (column: Fragment): Fragment =>
    sql`(array_agg(${column}) filter (where shown))[count(*) filter (where shown)]`;
  const [, [page]] = await sql.batch([
    preferIndexOrder(sql),
    sql<[PageRow]>`
      select string_agg(case when place = 1 then textsend(repeat(' ', ${ENVELOPE_ROOM})) || item else item end, ',')
          filter (where shown) as items, count(*) filter (where shown) as count,
        min(date_added) as "firstAdded", min(date_added) filter (where not shown) as "nextAdded",
        max(date_added) filter (where shown) as "dateAdded", ${lastShown(sql`id`)} as id, ${lastShown(sql`version`)} as version
      from (
        select *, count(item) over so_far as place,
          row_number() over so_far <= ${limit} and date_added < ${endBefore}::timestamp
          and sum(octet_length(item)) over so_far - octet_length(item) < ${MAX_PAGE_BYTES} as shown
        from (
          select o.date_added, o.id, o.version, ${query.item} as item
          from ${candidates(sql, query, limit + 1)}
          order by o.date_added, o.id, o.version limit ${limit + 1}
        ) found
        window so_far as (rows unbounded preceding)
      ) page`,
  ]);
  return page;
}

/** Undefined when nothing matches. */
export async function readPage(sql: Sql, query: PageQuery): Promise<ObjectPage | undefined> {
  let page = await selectPage(sql, query, 'infinity');
  // Never end a page between equal dates: a client that continues with `added_after` would skip the rest.
  if (page.nextAdded === page.dateAdded && page.firstAdded !== page.dateAdded) {
    const shorter = await selectPage(sql, query, page.dateAdded);
    if (shorter.items) page = shorter;
  }
  const { items, count, firstAdded, nextAdded, ...last } = page;
  return items
    ? { items, count, room: ENVELOPE_ROOM, firstAdded, last, more: nextAdded !== null }
    : undefined;
}

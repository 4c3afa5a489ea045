import { plannerFence } from '../../db/planner.ts';
import type { Fragment, Sql } from '../../platform/db.ts';
import type { Position } from './cursor.ts';
import type { ObjectFilter, Paging } from './parameters.ts';
import { isWantedVersion, versionsOf } from './selection.ts';
import { holdersOf } from './value-holders.ts';

/** A page of objects ends with the one that takes it past this size. */
export const MAX_PAGE_BYTES = 32 * 1024 * 1024;

/** How many hidden or superseded rows one statement passes over, in each type that it is asked for. */
const MAX_SKIPPED_ROWS = 3000;

export interface PageQuery {
  collectionId: string;
  match: ObjectFilter;
  paging: Paging;
}

export interface ObjectPage {
  /** The items' JSON, joined by commas. */
  items: Uint8Array<ArrayBuffer>;
  /** How many spare bytes follow `items` in its buffer. */
  room?: number;
  count: number;
  firstAdded: string;
  last: Position;
  more: boolean;
}

/** The date, id and version that the page starts after. */
function startOf(sql: Sql, { addedAfter, after }: Paging): Fragment {
  if (after && (!addedAfter || after.dateAdded > addedAfter)) {
    return sql`${after.dateAdded}::timestamp, ${after.id}::text, ${after.version}::timestamp`;
  }
  return sql`${addedAfter ?? '-infinity'}::timestamp + interval '1 microsecond', '', '-infinity'::timestamp`;
}

/**
 * A `from` item `o` with the stored rows after the start, by the best index. `upTo` is given the `from` and
 * order of each walk through the collection, and makes it stop early. `ofIndexed` is given a query by ids or values.
 */
function rowsFrom(
  sql: Sql,
  { collectionId, match, paging }: PageQuery,
  upTo: (rows: Fragment, order: Fragment) => Fragment,
  ofIndexed: (all: Fragment) => Fragment,
): Fragment {
  const start = startOf(sql, paging);
  const ofType = match.types ? sql`and o.type = any(${match.types}::text[])` : sql``;
  const isLater = sql`(o.date_added, o.id, o.version) > (${start})`;
  if (match.ids) {
    return sql`(${ofIndexed(sql`
      select o.* from unnest(${match.ids}::text[]) wanted (id),
      lateral (select n.* from ${versionsOf(sql, collectionId, sql`wanted.id`)} order by n.id, n.version ${plannerFence(sql)}) o
      where ${isLater} ${ofType}`)}) o`;
  }
  if (match.valueKeys && !match.isCommon) {
    return sql`(${ofIndexed(sql`
      select o.* from ${holdersOf(sql, match.valueKeys)} where o.collection_id = ${collectionId} and ${isLater} ${ofType}`)}) o`;
  }
  if (match.types) {
    return sql`unnest(${match.types}::text[]) wanted (type), lateral (${upTo(
      sql`
      opentaxii_stixobject o
      where o.collection_id = ${collectionId} and o.type <= wanted.type
        and (o.type, o.date_added, o.id, o.version) > (wanted.type, ${start})`,
      sql`o.type, o.date_added, o.id, o.version`,
    )}) o`;
  }
  return sql`(${upTo(sql`opentaxii_stixobject o where o.collection_id = ${collectionId} and ${isLater}`, sql`o.date_added, o.id, o.version`)}) o`;
}

/** A `from` item `o` that holds at least the next `count` stored rows, whether or not they are wanted. */
export function storedRows(sql: Sql, query: PageQuery, count: number): Fragment {
  return rowsFrom(
    sql,
    query,
    (rows, order) => sql`select o.* from ${rows} order by ${order} limit ${count}`,
    (all) => all,
  );
}

interface Candidates {
  /** A `from` item `o`. A row with `is_cut` may not be wanted, and wanted ones may be missing after it. */
  rows: Fragment;
  /** A condition to ask if there are too few rows: wanted ones may be missing after the last. */
  endsEarly: Fragment;
}

/** At least the first `count` wanted rows, unless too many others are in the way. A query by ids has them all. */
export function candidates(sql: Sql, query: PageQuery, count: number): Candidates {
  const isWanted = isWantedVersion(sql, query.collectionId, query.match);
  const most = 2 * count + MAX_SKIPPED_ROWS;
  let endsEarly: Fragment = sql`false`;
  const upTo = (rows: Fragment, order: Fragment): Fragment => {
    // Numbering the rows slows a page by a quarter. Only types need it, as one can end early while another fills the page.
    const { types } = query.match;
    const isCut = types
      ? sql`row_number() over (order by ${order} rows unbounded preceding) = ${most}`
      : sql`false`;
    if (!types) endsEarly = sql`(select true from ${rows} order by ${order} offset ${most} limit 1)`;
    return sql`
      select * from (select o.*, ${isCut} as is_cut from ${rows} order by ${order} limit ${most}) o
      where case when is_cut then true else ${isWanted} end order by ${order} limit ${count}`;
  };
  const rows = rowsFrom(
    sql,
    query,
    upTo,
    (all) => sql`select *, false as is_cut from (${all}) o where ${isWanted}`,
  );
  return { rows, endsEarly };
}

import { giveWay } from '../../../db/pieces.ts';
import { preferIndexOrder } from '../../../db/planner.ts';
import type { Fragment, Sql } from '../../../platform/db.ts';
import type { Position } from '../cursor.ts';
import { type Listing, objectListing } from '../listings.ts';
import { MAX_PAGE_BYTES, type ObjectPage, type PageQuery, storedRows } from '../pages.ts';
import { isWantedVersion } from '../selection.ts';
import { mayHold } from '../value-holders.ts';
import type { Condition } from './conditions.ts';

const MAX_BATCH_ROWS = 4000;
const MAX_BATCH_BYTES = 4 * 1024 * 1024;
const COMMA = 0x2c;
/** With more substrings than this, searching the text for each is slower than parsing it. */
const MAX_SUBSTRINGS = 20;
const NEEDLESS_ESCAPE = String.raw`\\u00[2-7]`;

/** A `like` pattern for the longest part of the text that JSON writers have no reason to escape. */
function patternOf(substring: string): string {
  const stretches = substring.split(/[^ -~]|["\\/]/);
  const longest = stretches.reduce((best, each) => (each.length > best.length ? each : best));
  return `%${longest.replace(/[%_]/g, '\\$&')}%`;
}

/**
 * A condition on the row `o` that every match meets. It reads the stored JSON as text, because
 * PostgreSQL's JSON operators fail on `\u0000` and on lone surrogates anywhere in a document.
 */
export function mightMatch(sql: Sql, conditions: Condition[]): Fragment {
  const hasSubstrings = conditions
    .filter(({ substrings }) => substrings.length <= MAX_SUBSTRINGS)
    .map(
      ({ substrings }): Fragment =>
        sql`o.serialized_data::text like any(${substrings.map(patternOf)}::text[])`,
    )
    .reduce((all, one) => sql`${all} and ${one}`, sql`true`);
  return sql`(${hasSubstrings} or (
    o.serialized_data::text like ${String.raw`%\\u00%`} and o.serialized_data::text ~ ${NEEDLESS_ESCAPE}))`;
}

export interface ListingQuery extends PageQuery {
  listing: Listing;
  conditions: Condition[];
}

interface Candidate extends Position {
  /** Null on a row that only marks the end of the batch. */
  object: Uint8Array | null;
  /** Null when it is the object itself. */
  item: Uint8Array | null;
}

interface Found extends Position {
  item: Uint8Array;
}

/** Of the next `count` stored rows, the wanted ones that might match, and the last one as a cursor. */
async function selectBatch(sql: Sql, query: ListingQuery, count: number): Promise<Candidate[]> {
  const { collectionId, match, listing, conditions } = query;
  const [, rows] = await sql.batch([
    preferIndexOrder(sql),
    sql<Candidate[]>`
      select date_added as "dateAdded", id, version, object, item
      from (
        select *, lead(true) over so_far is null as is_last,
          coalesce(sum(octet_length(object)) over so_far, 0) - coalesce(octet_length(object), 0) as bytes_before
        from (
          select o.date_added, o.id, o.version,
            case when ${mayHold(sql, match)} and ${mightMatch(sql, conditions)}
              and ${isWantedVersion(sql, collectionId, match)} then ${objectListing.item(sql)} end as object,
            ${listing === objectListing ? sql`null::bytea` : listing.item(sql)} as item
          from (
            select o.*, sum(pg_column_size(o.serialized_data)) over (
              order by o.date_added, o.id, o.version rows unbounded preceding) - pg_column_size(o.serialized_data) as stored_before
            from ${storedRows(sql, query, count)}
            order by o.date_added, o.id, o.version limit ${count}
          ) o where (stored_before < ${MAX_BATCH_BYTES}) is not false
        ) found
        window so_far as (rows unbounded preceding)
      ) batch
      where (object is not null or is_last) and bytes_before < ${MAX_BATCH_BYTES}`,
  ]);
  return rows;
}

/** In the collection's order. Each batch is a query of its own, so a long search holds no connection. */
async function* matches(sql: Sql, query: ListingQuery): AsyncGenerator<Found> {
  const decoder = new TextDecoder();
  let { paging } = query;
  for (let count = paging.limit + 1; ; count *= 4) {
    count = Math.min(count, MAX_BATCH_ROWS);
    const batch = await selectBatch(sql, { ...query, paging }, count);
    if (batch.length === 0) return;
    for (const { object, item, ...position } of batch) {
      if (!object) continue;
      const properties = query.conditions.length > 0 && JSON.parse(decoder.decode(object));
      if (query.conditions.every((condition) => condition.holdsFor(properties)))
        yield { ...position, item: item ?? object };
    }
    paging = { ...paging, after: batch.at(-1) };
    await giveWay(sql);
  }
}

function joinItems(rows: Found[]): Uint8Array<ArrayBuffer> {
  const joined = new Uint8Array(rows.reduce((size, { item }) => size + item.length + 1, -1)).fill(COMMA);
  let at = 0;
  for (const { item } of rows) {
    joined.set(item, at);
    at += item.length + 1;
  }
  return joined;
}

/** A page as `readPage` cuts it, of the versions that meet every condition. Undefined when none does. */
export async function readMatchingPage(sql: Sql, query: ListingQuery): Promise<ObjectPage | undefined> {
  let shown: Found[] = [];
  let bytes = 0;
  let following: Found | undefined;
  for await (const row of matches(sql, query)) {
    if (shown.length === query.paging.limit || bytes >= MAX_PAGE_BYTES) {
      following = row;
      break;
    }
    shown.push(row);
    bytes += row.item.length;
  }
  // Never end a page between equal dates: a client that continues with `added_after` would skip the rest.
  const beforeRun = shown.filter(({ dateAdded }) => dateAdded !== following?.dateAdded);
  if (beforeRun.length > 0) shown = beforeRun;
  const [first, last] = [shown[0], shown.at(-1)];
  if (!first || !last) return undefined;
  return {
    items: joinItems(shown),
    count: shown.length,
    firstAdded: first.dateAdded,
    last,
    more: following !== undefined,
  };
}

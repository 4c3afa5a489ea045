import { Refusal } from '../../core/refusal.ts';
import { plannerFence, preferIndexOrder } from '../../db/planner.ts';
import type { Fragment, Sql } from '../../platform/db.ts';
import type { Position } from '../v2/cursor.ts';
import { objectListing } from '../v2/listings.ts';
import type { Condition } from '../v2/match/conditions.ts';
import { mightMatch } from '../v2/match/matching-page.ts';
import { candidates } from '../v2/pages.ts';
import { LATEST, type ObjectFilter } from '../v2/parameters.ts';
import { isWantedVersion } from '../v2/selection.ts';
import { inForce } from '../v2/value-holders.ts';
import type { BlocklistKind } from './kinds.ts';

const FIRST_BATCH_ROWS = 1000;
const MAX_BATCH_ROWS = 5000;
const MAX_BATCH_BYTES = 1024 * 1024;
// Neither a value nor JSON can hold these.
const ROW_END = '\x1e';
const VALUE_END = '\x1f';

export interface BlocklistQuery {
  collectionId: string;
  kind: BlocklistKind;
  match: ObjectFilter;
  conditions: Condition[];
  addedAfter: string | undefined;
  now: string;
  /** Aborted when the client leaves. */
  signal: AbortSignal;
}

export interface Indicator {
  /** Those of the wanted kind. */
  values: string[];
  object: Record<string, unknown>;
}

interface Batch extends Position {
  /** How many rows were looked at. The position is the last of them. */
  count: number;
  items: Uint8Array | null;
}

/** A condition on the row `o`. A filter on versions chooses among the latest ones, and brings back no other. */
function isListed(sql: Sql, { collectionId, match, now }: BlocklistQuery): Fragment {
  const latest = { ...match, versions: LATEST, specVersions: undefined };
  const isNarrowed = match.versions !== LATEST || match.specVersions;
  return sql`
    o.blockable is not null and ${inForce(sql, now)} and ${isWantedVersion(sql, collectionId, latest)}
    and ${isNarrowed ? isWantedVersion(sql, collectionId, match) : sql`true`}`;
}

/** The rows are counted before they are judged, so a statement is short however few of them are listed. */
async function selectBatch(
  sql: Sql,
  query: BlocklistQuery,
  item: Fragment,
  after: Position | undefined,
  limit: number,
): Promise<Batch> {
  const { collectionId, match, addedAfter } = query;
  const walked = {
    collectionId,
    match: {
      ...match,
      types: ['indicator'],
      versions: 'all' as const,
      levels: undefined,
      ceiling: undefined,
    },
    paging: { addedAfter, after, limit },
  };
  const [, [batch]] = await sql.batch([
    preferIndexOrder(sql),
    sql<[Batch]>`
      select count(*) as count, string_agg(item, textsend(${ROW_END}::text)) as items,
        max(date_added) as "dateAdded", (array_agg(id))[count(*)] as id, (array_agg(version))[count(*)] as version
      from (
        select *, sum(octet_length(item)) over (rows unbounded preceding) - coalesce(octet_length(item), 0) as bytes_before
        from (
          select o.date_added, o.id, o.version, case when ${isListed(sql, query)} then ${item} end as item
          from ${candidates(sql, walked, limit)}
          order by o.date_added, o.id, o.version limit ${limit} ${plannerFence(sql)}
        ) found
      ) batch
      where coalesce(bytes_before, 0) < ${MAX_BATCH_BYTES}`,
  ]);
  return batch;
}

/** Each batch is a query of its own, so a slow client holds no connection. */
async function* batchesOf(sql: Sql, query: BlocklistQuery, item: Fragment): AsyncGenerator<string> {
  if (query.match.types?.includes('indicator') === false) return;
  const decoder = new TextDecoder();
  let batch = await selectBatch(sql, query, item, undefined, FIRST_BATCH_ROWS);
  while (batch.count > 0) {
    if (query.signal.aborted) throw new Refusal('timed_out', 'The client left before the list was read');
    // The database reads the next batch while this one is worked on.
    const next = selectBatch(sql, query, item, batch, Math.min(2 * batch.count, MAX_BATCH_ROWS));
    next.catch(() => {});
    if (batch.items) yield decoder.decode(batch.items);
    batch = await next;
  }
}

function valuesItem(sql: Sql): Fragment {
  return sql`textsend(array_to_string(o.blockable, ${VALUE_END}::text) || ${VALUE_END}::text)`;
}

function valuesIn(items: string, kind: BlocklistKind): string[] {
  const prefix = `${kind} `;
  const values: string[] = [];
  // No value holds a space, so the prefix is found only where one begins.
  for (let at = items.indexOf(prefix); at >= 0; ) {
    const end = items.indexOf(VALUE_END, at);
    values.push(items.slice(at + prefix.length, end));
    at = items.indexOf(prefix, end);
  }
  return values;
}

/** The indicators that are in force, may be seen and match, in batches and in the order of their arrival. */
export async function* indicatorsOf(sql: Sql, query: BlocklistQuery): AsyncGenerator<Indicator[]> {
  const { kind, conditions } = query;
  const item = sql`
    case when array_to_string(o.blockable, '/') like ${`%${kind} %`} and ${mightMatch(sql, conditions)}
      then ${valuesItem(sql)} || ${objectListing.item(sql)} end`;
  for await (const items of batchesOf(sql, query, item)) {
    const indicators = items.split(ROW_END).map((row): Indicator => {
      const json = row.lastIndexOf(VALUE_END) + 1;
      return { values: valuesIn(row.slice(0, json), kind), object: JSON.parse(row.slice(json)) };
    });
    yield indicators.filter(({ object }) => conditions.every((condition) => condition.holdsFor(object)));
  }
}

/** The values of the same indicators. Their JSON is read only if a filter needs it. */
export async function* valuesOf(sql: Sql, query: BlocklistQuery): AsyncGenerator<string[]> {
  if (query.conditions.length > 0) {
    for await (const indicators of indicatorsOf(sql, query)) yield indicators.flatMap(({ values }) => values);
  } else {
    for await (const items of batchesOf(sql, query, valuesItem(sql))) yield valuesIn(items, query.kind);
  }
}

import type { Fragment, Sql } from '../../platform/db.ts';
import type { ValidEntry } from '../stix/envelope.ts';
import { sameJson } from './same-json.ts';
import { versionsOf } from './selection.ts';

/** JSON text cannot hold this character unescaped. */
const SEPARATOR = '\x1e';
/** A stored copy this many times longer than the posted one differs, and need not be fetched. */
const MAX_RESPELLING_GROWTH = 16;

interface Copy {
  specVersion: string | null;
  body: string | null;
}

const utf8 = new TextDecoder();

/** A text array sent as one string, which spares both sides the escaping of an array literal. */
function column(
  sql: Sql,
  entries: readonly ValidEntry[],
  valueFor: (entry: ValidEntry) => unknown,
): Fragment {
  return sql`string_to_array(${entries.map(valueFor).join(SEPARATOR)}::text, chr(30))`;
}

function keyOf({ id, version }: Pick<ValidEntry, 'id' | 'version'>): string {
  return id + version;
}

/** The ids of the batch that are stored in any version, and the copies of those very versions. */
async function findStored(
  sql: Sql,
  collectionId: string,
  batch: ValidEntry[],
): Promise<{ ids: Set<string>; copies: Map<string, Copy> }> {
  const versions = versionsOf(sql, collectionId, sql`posted.id`);
  const rows = await sql<(Copy & Pick<ValidEntry, 'id' | 'version'> & { found: true | null })[]>`
    select posted.id, posted.version, stored.found, stored.spec_version as "specVersion",
      case when octet_length(stored.body) <= posted.size::bigint * ${MAX_RESPELLING_GROWTH} then stored.body end as body
    from (
      select * from unnest(
        ${column(sql, batch, (entry) => entry.id)},
        ${column(sql, batch, (entry) => entry.version)},
        ${column(sql, batch, (entry) => entry.body.length)}
      ) posted (id, version, size)
      where (select true from ${versions} order by n.id, n.version limit 1)
    ) posted
    left join lateral (
      select true as found, n.spec_version, n.serialized_data::text as body
      from ${versions} and n.version between posted.version::timestamp and posted.version::timestamp
      order by n.id, n.version limit 1
    ) stored on true`;
  return {
    ids: new Set(rows.map((row) => row.id)),
    copies: new Map(rows.filter((row) => row.found).map((row) => [keyOf(row), row])),
  };
}

async function insert(
  sql: Sql,
  collectionId: string,
  entries: ValidEntry[],
  firstArrivals: Set<ValidEntry>,
  after: Fragment,
): Promise<void> {
  // Keys that count up from a random start land together in their index.
  const keyPrefix = crypto.randomUUID().slice(0, -4);
  await sql`
    insert into opentaxii_stixobject (
      pk, collection_id, date_added, id, type, spec_version, spec_version_implied, version, version_text,
      came_first, serialized_data)
    select (${keyPrefix}::text || lpad(to_hex(place), 4, '0'))::uuid, ${collectionId}::uuid,
      ${after} + place * interval '1 microsecond', id, type, spec_version, implied::boolean, version::timestamp,
      version_text, came_first::boolean, body::json
    from unnest(
      ${column(sql, entries, (entry) => entry.id)},
      ${column(sql, entries, (entry) => entry.type)},
      ${column(sql, entries, (entry) => entry.specVersion)},
      ${column(sql, entries, (entry) => entry.specVersionImplied)},
      ${column(sql, entries, (entry) => entry.version)},
      ${column(sql, entries, (entry) => entry.versionText)},
      ${column(sql, entries, (entry) => firstArrivals.has(entry))},
      ${column(sql, entries, (entry) => utf8.decode(entry.body))}
    ) with ordinality posted (id, type, spec_version, implied, version, version_text, came_first, body, place)`;
}

function isSame(entry: ValidEntry, { specVersion, body }: Copy): boolean {
  return specVersion === entry.specVersion && body !== null && sameJson(body, utf8.decode(entry.body));
}

/**
 * Stores the versions that are new, dated a microsecond apart from `after` on. Returns the entries
 * whose version was already there with other content. A batch holds at most 65,535 entries.
 */
export async function storeBatch(
  sql: Sql,
  collectionId: string,
  batch: ValidEntry[],
  after: Fragment,
): Promise<ValidEntry[]> {
  const { ids, copies } = await findStored(sql, collectionId, batch);
  const firstArrivals = new Set<ValidEntry>();
  const fresh = new Map<string, ValidEntry>();
  const differing: ValidEntry[] = [];
  for (const entry of batch) {
    const key = keyOf(entry);
    const earlier = fresh.get(key);
    const kept = earlier
      ? { specVersion: earlier.specVersion, body: utf8.decode(earlier.body) }
      : copies.get(key);
    if (!ids.has(entry.id)) firstArrivals.add(entry);
    ids.add(entry.id);
    if (!kept) fresh.set(key, entry);
    else if (!isSame(entry, kept)) differing.push(entry);
  }
  if (fresh.size > 0) await insert(sql, collectionId, [...fresh.values()], firstArrivals, after);
  return differing;
}

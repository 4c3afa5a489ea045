import { plannerFence } from '../../db/planner.ts';
import type { Fragment, Sql } from '../../platform/db.ts';
import type { ValidEntry } from '../stix/envelope.ts';
import { NO_VERSION } from '../stix/validation.ts';
import { contentDigest } from './same-json.ts';
import { latestLevel, versionsOf } from './selection.ts';
import type { Writer } from './write-lock.ts';

/** JSON text cannot hold this character unescaped. */
const SEPARATOR = '\x1e';
/** A stored copy this many times longer than the posted one differs, and need not be fetched. */
const MAX_RESPELLING_GROWTH = 16;

export interface Copy {
  specVersion: string | null;
  body: string | null;
}

/** What a collection holds of one id. */
export interface StoredObject {
  ownerId: number | null;
  /** Its first stored copy had neither `modified` nor `created`. */
  isVersionless: boolean;
  /** By version. Only those that were posted again. */
  copies: Map<string, Copy>;
}

export interface VersionHistory {
  latest: string;
  /** Its versions by `contentDigest`. */
  versions: Map<string, string>;
}

/** A text array sent as one string, which spares both sides the escaping of an array literal. */
export function column<Item>(sql: Sql, items: readonly Item[], valueFor: (item: Item) => unknown): Fragment {
  return sql`string_to_array(${items.map(valueFor).join(SEPARATOR)}::text, chr(30))`;
}

/** The objects of the batch that are stored in any version, by id. */
export async function findStored(
  { sql, collectionId }: Writer,
  batch: ValidEntry[],
): Promise<Map<string, StoredObject>> {
  const versions = versionsOf(sql, collectionId, sql`posted.id`);
  const rows = await sql<
    (Copy & Omit<StoredObject, 'copies'> & Pick<ValidEntry, 'id' | 'version'> & { found: true | null })[]
  >`
    select posted.id, posted.version, stored.found, stored.spec_version as "specVersion",
      case when octet_length(stored.body) <= posted.size::bigint * ${MAX_RESPELLING_GROWTH} then stored.body end as body,
      first.owner_id as "ownerId", first.version = ${NO_VERSION}::text::timestamp as "isVersionless"
    from unnest(
      ${column(sql, batch, (entry) => entry.id)},
      ${column(sql, batch, (entry) => entry.version)},
      ${column(sql, batch, (entry) => entry.body.length)}
    ) posted (id, version, size)
    cross join lateral (
      select n.version,
        coalesce(n.owner_id, (select n.owner_id from ${versions} and n.owner_id is not null order by n.id, n.version limit 1)) as owner_id
      from ${versions} order by n.id, n.version limit 1
    ) first
    left join lateral (
      select true as found, n.spec_version, n.serialized_data::text as body
      from ${versions} and n.version between posted.version::timestamp and posted.version::timestamp
        and first.version <= posted.version::timestamp
      order by n.id, n.version limit 1
    ) stored on true`;
  const stored = new Map<string, StoredObject>();
  for (const row of rows) {
    const object = stored.get(row.id) ?? {
      ownerId: row.ownerId,
      isVersionless: row.isVersionless,
      copies: new Map(),
    };
    stored.set(row.id, object);
    if (row.found) object.copies.set(row.version, row);
  }
  return stored;
}

/** For objects without a version of their own: the latest, and the versions that may have one of these digests. */
export async function findHistories(
  { sql, collectionId }: Writer,
  ids: string[],
  digests: string[],
): Promise<Map<string, VersionHistory>> {
  const histories = new Map<string, VersionHistory>();
  if (ids.length === 0) return histories;
  const versions = versionsOf(sql, collectionId, sql`wanted.id`);
  const rows = await sql<
    { id: string; latest: string; version: string | null; digest: string | null; body: string | null }[]
  >`
    select wanted.id, last.version as latest, o.*
    from unnest(${[...new Set(ids)]}::text[]) wanted (id)
    cross join lateral (select version from ${versions} and isfinite(version) order by n.id desc, n.version desc limit 1) last
    left join lateral (
      select version, content_digest as digest, case when content_digest is null then serialized_data::text end as body
      from ${versions} and (content_digest is null or content_digest in (select unnest(${digests}::text[])))
      order by n.id, n.version ${plannerFence(sql)}) o on true`;
  for (const { id, latest, version, digest, body } of rows) {
    const history = histories.get(id) ?? { latest, versions: new Map() };
    histories.set(id, history);
    if (version) history.versions.set(digest ?? contentDigest(body ?? 'null'), version);
  }
  return histories;
}

/** Those of these objects whose latest version is above the ceiling. */
export async function findHidden(
  { sql, collectionId }: Writer,
  ids: string[],
  ceiling: number | undefined,
): Promise<Set<string>> {
  if (ceiling === undefined || ids.length === 0) return new Set();
  const rows = await sql<{ id: string }[]>`
    select wanted.id from unnest(${ids}::text[]) wanted (id)
    where ${latestLevel(sql, collectionId, sql`wanted.id`)} > ${ceiling}`;
  return new Set(rows.map(({ id }) => id));
}

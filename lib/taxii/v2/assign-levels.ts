import { plannerFence, preferIndexOrder } from '../../db/planner.ts';
import { isJsonObject, type JsonObject } from '../../formats/json/object.ts';
import type { Db, Fragment, Sql } from '../../platform/db.ts';
import { NEEDS_LEVEL, storedLevel, UNDEFINED } from '../tlp/levels.ts';
import {
  definedLevel,
  levelOf,
  type ObjectMarkings,
  readMarkings,
  standardLevelOf,
} from '../tlp/markings.ts';
import { versionsOf } from './selection.ts';
import { inStretches } from './stretches.ts';
import { type Writer, writeCollection } from './write-lock.ts';

const BATCH_ROWS = 1000;

interface Row {
  pk: string;
  id: string;
  tlp: number | null;
  /** Left as text, because PostgreSQL cannot look inside JSON that holds `\u0000`. */
  json: string | null;
}

function columns(sql: Sql): Fragment {
  return sql`pk, id, tlp, serialized_data::text as json`;
}

function contentOf({ json }: Row): JsonObject {
  const content: unknown = JSON.parse(json ?? 'null');
  return isJsonObject(content) ? content : {};
}

async function loadDefined({ sql, collectionId }: Writer, ids: string[]): Promise<Map<string, number>> {
  if (ids.length === 0) return new Map();
  const rows = await sql<{ id: string; tlp: number }[]>`
    select id, tlp from parapet_markings where collection_id = ${collectionId} and id = any(${ids}::text[])`;
  return new Map(rows.map(({ id, tlp }) => [id, tlp]));
}

function markingIdsOf(objects: readonly ObjectMarkings[]): string[] {
  return [...new Set(objects.flatMap(({ otherMarkings }) => otherMarkings))];
}

/** Stores each row's level where it differs, and returns those rows with their new level. */
async function storeLevels(
  writer: Writer,
  rows: Row[],
  levelsFor: (objects: ObjectMarkings[]) => Promise<Map<string, number>>,
): Promise<(Row & { level: number })[]> {
  const marked = rows.map((row) => readMarkings(contentOf(row)));
  const defined = await levelsFor(marked);
  const changed = rows
    .map((row, at) => ({ ...row, level: levelOf(marked[at] as ObjectMarkings, defined) }))
    .filter(({ tlp, level }) => tlp !== level);
  const keys = changed.map(({ pk }) => pk);
  await writer.sql`
    update opentaxii_stixobject set tlp = assigned.level
    from unnest(${keys}::uuid[], ${changed.map(({ level }) => level)}::int[]) assigned (key, level)
    where pk = assigned.key and pk = any(${keys}::uuid[])`;
  return changed;
}

/** Gives every version a new `date_added`, since the latest one's level may have hidden the others. */
async function renewDateAdded({ sql, collectionId, arrivals }: Writer, ids: string[]): Promise<void> {
  for (let start = 0; start < ids.length; start += BATCH_ROWS) {
    const rows = await sql<{ pk: string; level: number }[]>`
      select o.* from unnest(${ids.slice(start, start + BATCH_ROWS)}::text[]) wanted (id), lateral (
        select pk, ${storedLevel(sql, 'n')} as level from ${versionsOf(sql, collectionId, sql`wanted.id`)}
        order by n.id, n.version ${plannerFence(sql)}) o`;
    const keys = rows.map(({ pk }) => pk);
    await sql`
      update opentaxii_stixobject set date_added = ${arrivals.dateAt(sql, sql`dated.place`)}
      from unnest(${keys}::uuid[], ${arrivals.next(rows.map(({ level }) => level))}::bigint[]) dated (key, place)
      where pk = dated.key and pk = any(${keys}::uuid[])`;
  }
}

/** Recomputes the level of the rows with these markings. Rows that became more open get a new date. */
async function reassignLevels(writer: Writer, ids: string[], onlyWaiting: boolean): Promise<void> {
  const { sql, collectionId } = writer;
  const patterns = [...ids.map((id) => `%${id.slice(-36)}%`), String.raw`%\\u00%`];
  const revealed = new Set<string>();
  const among = sql`${sql.unsafe(onlyWaiting ? `tlp = ${UNDEFINED}` : 'true')}`;
  await inStretches(sql, collectionId, among, async (stretch) => {
    const rows = await sql<Row[]>`
      select ${columns(sql)} from opentaxii_stixobject
      where ${stretch} and tlp is not null and serialized_data::text like any(${patterns}::text[])
      order by date_added, id, version`;
    if (rows.length === 0) return;
    const changed = await storeLevels(writer, rows, (objects) => loadDefined(writer, markingIdsOf(objects)));
    for (const { id, tlp, level } of changed) if (Math.max(0, level) < (tlp ?? 0)) revealed.add(id);
  });
  await renewDateAdded(writer, [...revealed]);
}

/**
 * Records the levels of marking definitions. A level stays after its definition is deleted, and only a
 * curator can lower it. Otherwise anyone could expose marked objects by replacing the definition.
 */
export async function defineMarkings(
  writer: Writer,
  definitions: { id: string; level: number; mayLower?: boolean }[],
): Promise<void> {
  const { sql, collectionId } = writer;
  const given = definitions.filter(({ id }) => standardLevelOf(id) === undefined);
  const givenIds = given.map(({ id }) => id);
  const known = await loadDefined(writer, givenIds);
  const changed = new Map<string, number>();
  for (const { id, level, mayLower } of given) {
    const before = changed.get(id) ?? known.get(id) ?? Number.NEGATIVE_INFINITY;
    if (level > before || (mayLower && level < before)) changed.set(id, level);
  }
  if (changed.size === 0) return;
  const ids = [...changed.keys()];
  await sql`delete from parapet_markings where collection_id = ${collectionId} and id = any(${ids}::text[])`;
  await sql`
    insert into parapet_markings (collection_id, id, tlp)
    select ${collectionId}::uuid, * from unnest(${ids}::text[], ${[...changed.values()]}::int[])`;
  await reassignLevels(writer, ids, !ids.some((id) => known.has(id)));
}

/** Those of these markings that are undefined, and hide an object of another owner. */
export async function awaitedByOthers(
  writer: Writer,
  ids: string[],
  ownerId: number | null,
): Promise<Set<string>> {
  const { sql, collectionId } = writer;
  const defined = await loadDefined(writer, ids);
  const open = ids.filter((id) => !defined.has(id));
  if (open.length === 0) return new Set();
  const rows = await sql<{ id: string }[]>`
    select wanted.id from unnest(${open}::text[]) wanted (id) where (
      select true from opentaxii_stixobject o
      where collection_id = ${collectionId} and ${sql.unsafe(`tlp = ${UNDEFINED}`)} and owner_id is distinct from ${ownerId}::int
        and serialized_data::text like '%' || right(wanted.id, 36) || '%'
      order by date_added, o.id, version limit 1)`;
  return new Set(rows.map(({ id }) => id));
}

function rowsWithoutLevel(sql: Sql, collectionId: string, columnList: Fragment, limit: number): Fragment {
  return sql`
    select ${columnList} from opentaxii_stixobject where collection_id = ${collectionId} and ${sql.unsafe(NEEDS_LEVEL)}
    order by date_added, pk limit ${limit}`;
}

function defineStored(writer: Writer, rows: Row[]): Promise<void> {
  const markings = rows.filter(({ id }) => id?.startsWith('marking-definition--'));
  return defineMarkings(
    writer,
    markings.map((row) => ({ id: row.id, level: definedLevel(contentOf(row)) })),
  );
}

/** The levels of these objects' markings, including definitions that another program stored. */
export async function resolveMarkings(
  writer: Writer,
  objects: readonly ObjectMarkings[],
): Promise<Map<string, number>> {
  const { sql, collectionId } = writer;
  const ids = markingIdsOf(objects);
  if (ids.length === 0) return new Map();
  const stored = await sql<Row[]>`
    select o.* from unnest(${ids}::text[]) wanted (id), lateral (
      select ${columns(sql)} from ${versionsOf(sql, collectionId, sql`wanted.id`)} and n.tlp is null
      order by n.id, n.version ${plannerFence(sql)}) o`;
  await defineStored(writer, stored);
  return loadDefined(writer, ids);
}

async function assignBatchLevels(writer: Writer): Promise<void> {
  const { sql, collectionId } = writer;
  const rows = await sql<Row[]>`${rowsWithoutLevel(sql, collectionId, columns(sql), BATCH_ROWS)}`;
  await defineStored(writer, rows);
  // A definition may be in a later batch. Looking it up now avoids giving these rows a new date later.
  await storeLevels(writer, rows, (objects) => resolveMarkings(writer, objects));
}

/** Assigns levels to the marked rows that other programs stored. Call it before filtering by level. */
export async function assignLevels(db: Db, collectionId: string, signal?: AbortSignal): Promise<void> {
  while (!signal?.aborted) {
    const [, waiting] = await db.batch([
      preferIndexOrder(db),
      db`${rowsWithoutLevel(db, collectionId, db`true`, 1)}`,
    ]);
    if (waiting.length === 0) return;
    await writeCollection(db, collectionId, assignBatchLevels);
  }
}

/** Saves the first reader with a TLP limit from waiting. Without any limit, no row is rewritten. */
export async function assignLevelsInAdvance(db: Db): Promise<void> {
  const collections = await db<{ id: string }[]>`
    select id from opentaxii_collection where max_tlp is not null or exists (select from accounts where max_tlp is not null)`;
  for (const { id } of collections) await assignLevels(db, id);
}

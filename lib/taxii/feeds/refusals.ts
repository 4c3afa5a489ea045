import { digest } from '../../core/secrets.ts';
import { equalsInOrder, preferIndexOrder, withoutIndex } from '../../db/planner.ts';
import type { Db, Sql } from '../../platform/db.ts';
import type { FeedRefusal } from './replies.ts';

// A refusal is known by its object's digest, so that a source which is read again adds none. An object that
// is refused only for an undefined marking is held with its refusal, since a definition often comes last.

const SHOWN = 100;
const REMEMBERED = 10_000;
const MAX_REASON_LENGTH = 1000;
const RELEASED_AT_ONCE = { objects: 1000, bytes: 2 * 1024 * 1024 };

export interface RefusedObject extends Omit<FeedRefusal, 'at'> {
  json: string;
  awaits?: string | undefined;
}

/** A source's words may be of any length, and hold what PostgreSQL cannot store or a terminal would obey. */
export function storableReason(text: string): string {
  return text.slice(0, MAX_REASON_LENGTH).replace(/[\p{Cc}\p{Surrogate}]/gu, '\ufffd');
}

/** Forgets the refusals of these objects, and counts them. */
export async function forgetRefusals(sql: Sql, feedId: number, objects: string[]): Promise<number> {
  if (objects.length === 0) return 0;
  const { count } = await sql`
    delete from parapet_feed_refusals
    where digest = any(${objects.map(digest)}::text[]) and ${withoutIndex(sql, 'feed_id')} = ${feedId}`;
  return count;
}

/** Returns how many of these were not refused before. */
export async function recordRefusals(sql: Sql, feedId: number, refused: RefusedObject[]): Promise<number> {
  if (refused.length === 0) return 0;
  const distinct = new Map(refused.map((each) => [each.json, each]));
  const known = await forgetRefusals(sql, feedId, [...distinct.keys()]);
  const texts = (valueFor: (each: RefusedObject) => string): string[] => [...distinct.values()].map(valueFor);
  await sql`
    insert into parapet_feed_refusals (feed_id, digest, object_id, version, reason, awaits, body)
    select ${feedId}::int, digest, object_id, version, reason, nullif(awaits, ''), nullif(body, '') from unnest(
      ${texts(({ json }) => digest(json))}::text[],
      ${texts(({ object_id }) => storableReason(object_id))}::text[],
      ${texts(({ version }) => storableReason(version))}::text[],
      ${texts(({ reason }) => storableReason(reason))}::text[],
      ${texts(({ awaits }) => awaits ?? '')}::text[],
      ${texts(({ awaits, json }) => (awaits ? json : ''))}::text[]
    ) given (digest, object_id, version, reason, awaits, body)`;
  await sql`
    delete from parapet_feed_refusals where feed_id = ${feedId} and awaits is null and id <= (
      select id from parapet_feed_refusals where feed_id = ${feedId} and awaits is null
      order by id desc offset ${REMEMBERED} limit 1)`;
  return distinct.size - known;
}

export async function listRefusals(db: Db, feedId: number): Promise<FeedRefusal[]> {
  const [, rows] = await db.batch([
    preferIndexOrder(db),
    db<FeedRefusal[]>`
      select at, object_id, version, reason from parapet_feed_refusals where feed_id = ${feedId}
      order by id desc limit ${SHOWN}`,
  ]);
  return rows;
}

/** Some of the held objects that need wait no longer: their marking is defined, or the collection has no limit. */
export async function findReleased(db: Db, feedId: number, collectionId: string): Promise<string[]> {
  const { objects, bytes } = RELEASED_AT_ONCE;
  const held = db`select id, body from parapet_feed_refusals where feed_id = ${feedId} and awaits is not null`;
  const limit = db`(select max_tlp from opentaxii_collection where id = ${collectionId})`;
  const [, rows] = await db.batch([
    preferIndexOrder(db),
    db<{ body: string }[]>`
      select body from (
        select id, body, sum(octet_length(body)) over (rows unbounded preceding) - octet_length(body) as before from (
          (${held} and ${limit} is null order by awaits, id limit ${objects})
          union all
          (select found.* from parapet_markings m, lateral (
            ${held} and ${equalsInOrder(db, db`awaits`, db`m.id`)} order by awaits, id limit ${objects}) found
          where m.collection_id = ${collectionId} and ${limit} is not null limit ${objects})
        ) released
      ) sized where before < ${bytes}`,
  ]);
  return rows.map(({ body }) => body);
}

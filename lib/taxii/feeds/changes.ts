import { quote, Refusal } from '../../core/refusal.ts';
import { lock } from '../../db/transaction.ts';
import { requireUnchanged, type Seen } from '../../formats/input/seen.ts';
import type { Sql } from '../../platform/db.ts';
import { asUuid } from '../uuid.ts';
import { lockFeed, requireFeed } from './feeds.ts';
import { DEFAULT_INTERVAL_SECS, type Feed, type FeedChanges, type NewFeed } from './replies.ts';
import { changedSource, isOtherAccount } from './source.ts';

/** Feeds do not wait for each other, so this bounds the memory and connections that they take. */
const MAX_FEEDS = 200;

/** A UUID comes before an alias, and an alias before a title. The lock keeps the collection from being deleted. */
async function findCollection(sql: Sql, name: string): Promise<string> {
  const found = await sql<{ id: string; rank: number }[]>`
    select id, case when id = ${asUuid(name)}::uuid then 1 when alias = ${name} then 2 when title = ${name} then 3 else 4 end as rank
    from opentaxii_collection where id = ${asUuid(name)}::uuid or alias = ${name} or lower(title) = lower(${name})
    order by rank for key share`;
  const [best, second] = found;
  if (!best)
    throw new Refusal(
      'not_found',
      `collection ${quote(name)} is not the UUID, alias or title of a TAXII 2 collection here`,
    );
  if (second?.rank === best.rank)
    throw new Refusal(
      'invalid',
      `collection ${quote(name)} names several, such as ${best.id} and ${second.id}; give the UUID`,
    );
  return best.id;
}

export async function createFeed(sql: Sql, fields: NewFeed): Promise<Feed> {
  const source = changedSource(undefined, fields);
  const collectionId = await findCollection(sql, fields.collection);
  await lock(sql, 'feeds');
  const [created] = await sql<{ id: number }[]>`
    insert into parapet_feeds (collection_id, source, interval_secs, paused)
    select ${collectionId}::uuid, ${JSON.stringify(source)}::text, ${fields.interval_secs ?? DEFAULT_INTERVAL_SECS}::int,
      ${fields.paused ?? false}::boolean
    where (select count(*) from parapet_feeds) < ${MAX_FEEDS} returning id`;
  if (!created)
    throw new Refusal(
      'conflict',
      `There are already ${MAX_FEEDS} feeds, which is the limit; delete one first`,
    );
  return requireFeed(sql, created.id);
}

/** Ends any run, whose next page is then not stored, and makes the feed due. */
async function restart(sql: Sql, id: number, fromStart: boolean): Promise<void> {
  await sql`
    update parapet_feeds set lease = null, lease_until = null, next_run_at = now(),
      checkpoint = case when not ${fromStart}::boolean then checkpoint end
    where id = ${id}`;
}

/** What was read from one source into one collection says nothing about another. */
async function forgetHistory(sql: Sql, id: number): Promise<void> {
  await sql`delete from parapet_feed_refusals where feed_id = ${id}`;
  await sql`
    update parapet_feeds set last_attempt_at = null, last_success_at = null, last_error = null, failures = 0,
      stored = 0, unchanged = 0, refused = 0
    where id = ${id}`;
}

export async function updateFeed(
  sql: Sql,
  name: string,
  { seen, ...changes }: FeedChanges & { seen?: Seen },
): Promise<Feed> {
  const named = changes.collection && (await findCollection(sql, changes.collection));
  const { feed, source: old } = await lockFeed(sql, name);
  const { id } = feed;
  const collection = named || feed.collection;
  if (seen) requireUnchanged(seen, { ...feed }, { ...changes, ...(named && { collection }) });
  const source = changedSource(old, changes);
  const { interval_secs = feed.interval_secs, paused = feed.paused } = changes;
  await sql`
    update parapet_feeds
    set collection_id = ${collection}, source = ${JSON.stringify(source)}, interval_secs = ${interval_secs}, paused = ${paused}
    where id = ${id}`;
  // A wait after a failure stays, since the source may have asked for it.
  if (interval_secs !== feed.interval_secs && feed.status === 'waiting')
    await sql`
      update parapet_feeds set next_run_at = last_success_at + interval_secs * interval '1 second' where id = ${id}`;
  const isMoved = source.url !== old.url || collection !== feed.collection;
  if (isMoved) await forgetHistory(sql, id);
  if (isMoved || paused !== feed.paused || JSON.stringify(source) !== JSON.stringify(old))
    await restart(sql, id, isMoved || isOtherAccount(old, source));
  return requireFeed(sql, id);
}

/** A run in progress is followed by another, or ended if the new one is from the start. */
export async function requestRun(sql: Sql, name: string, fromStart = false): Promise<Feed> {
  const { id, paused } = (await lockFeed(sql, name)).feed;
  if (paused) throw new Refusal('conflict', `Feed ${id} is paused; resume it first`);
  if (fromStart) await restart(sql, id, true);
  else await sql`update parapet_feeds set next_run_at = now() where id = ${id}`;
  return requireFeed(sql, id);
}

/** Its objects stay. */
export async function deleteFeed(sql: Sql, name: string): Promise<Feed> {
  const { feed } = await lockFeed(sql, name);
  await sql`delete from parapet_feeds where id = ${feed.id}`;
  return feed;
}

import { quote, Refusal } from '../../core/refusal.ts';
import { perPool } from '../../db/per-pool.ts';
import type { Fragment, Sql } from '../../platform/db.ts';
import type { Source } from '../../upstream/source.ts';
import { FEED_CREDENTIALS, type Feed } from './replies.ts';
import { shownUrl } from './urls.ts';

/** Set after a change, so that this server's worker reads the schedule at its next tick. */
export const changesTo = perPool(() => ({ unseen: false }));

type FeedRow = Omit<Feed, 'url' | 'credentials'> & { source: string };

function selectFeeds(sql: Sql, condition: Fragment): Promise<FeedRow[]> {
  const isRunning = sql`(lease is not null or next_run_at <= clock_timestamp())`;
  return sql<FeedRow[]>`
    select id, source, collection_id as collection,
      (select title from opentaxii_collection c where c.id = collection_id) as collection_title, interval_secs, paused,
      case when paused then 'paused' when ${isRunning} then 'running' when failures > 0 then 'failing'
        else 'waiting' end as status,
      created_at, case when not paused and not ${isRunning} then next_run_at end as next_run_at,
      last_attempt_at, last_success_at, last_error, failures, stored, unchanged, refused
    from parapet_feeds where ${condition}`;
}

function toFeed({ id, source: json, ...row }: FeedRow): Feed {
  const source: Source = JSON.parse(json);
  return {
    id,
    url: shownUrl(source.url),
    ...row,
    credentials: FEED_CREDENTIALS.filter((name) => source[name]),
  };
}

/** Zero matches no row. */
function asId(name: string | number): number {
  return /^\d{1,9}$/.test(String(name)) ? Number(name) : 0;
}

async function findRow(sql: Sql, id: string | number, locking: Fragment): Promise<FeedRow> {
  const [row] = await selectFeeds(sql, sql`id = ${asId(id)} ${locking}`);
  if (!row) throw new Refusal('not_found', `No feed has the id ${quote(String(id))}`);
  return row;
}

export async function listFeeds(sql: Sql): Promise<Feed[]> {
  return (await selectFeeds(sql, sql`true order by id`)).map(toFeed);
}

export async function requireFeed(sql: Sql, id: string | number): Promise<Feed> {
  return toFeed(await findRow(sql, id, sql``));
}

export async function lockFeed(sql: Sql, id: string): Promise<{ feed: Feed; source: Source }> {
  // Its collection first, in the order in which that is deleted.
  await sql`
    select from opentaxii_collection where id = (select collection_id from parapet_feeds where id = ${asId(id)})
    for key share`;
  const row = await findRow(sql, id, sql`for update`);
  return { feed: toFeed(row), source: JSON.parse(row.source) };
}

import type { Fragment, Sql } from '../../platform/db.ts';

// A server runs a feed under a lease. Every write of the run names the lease, so clearing it ends the run.
// Times are the database's, since the servers' clocks may differ.

const LEASE_SECS = 15;

export interface Lease {
  id: number;
  lease: string;
}

export interface ClaimedFeed extends Lease {
  collection_id: string;
  /** JSON, as is the checkpoint. */
  source: string;
  checkpoint: string | null;
  interval_secs: number;
  failures: number;
  last_error: string | null;
}

/** The feed was changed, paused, deleted or taken over. */
export class LeaseLost extends Error {}

function fromNow(sql: Sql, seconds: number): Fragment {
  return sql`clock_timestamp() + ${seconds}::float8 * interval '1 second'`;
}

export function holds(sql: Sql, { id, lease }: Lease): Fragment {
  return sql`id = ${id} and lease = ${lease}::uuid`;
}

/** When a feed that is not paused may next be claimed. */
function dueAt(sql: Sql): Fragment {
  return sql`coalesce(lease_until, next_run_at, now())`;
}

/** The feeds that are not paused, with the milliseconds until each may be claimed. */
export function listSchedule(sql: Sql): Promise<{ id: number; inMs: number }[]> {
  return sql`
    select id, (extract(epoch from ${dueAt(sql)} - now()) * 1000)::float8 as "inMs"
    from parapet_feeds where not paused order by 2`;
}

/** Undefined if another server was first. While it runs, `next_run_at` is set only by asking for another run. */
export async function claimFeed(sql: Sql, id: number): Promise<ClaimedFeed | undefined> {
  const [feed] = await sql<ClaimedFeed[]>`
    update parapet_feeds
    set lease = ${crypto.randomUUID()}, lease_until = ${fromNow(sql, LEASE_SECS)}, next_run_at = null,
      last_attempt_at = now()
    where id = ${id} and not paused and ${dueAt(sql)} <= now()
    returning id, lease, collection_id, source, checkpoint, interval_secs, failures, last_error`;
  return feed;
}

/** False if the lease is lost. In a transaction, it also locks the feed. */
export async function renewLease(sql: Sql, feed: Lease): Promise<boolean> {
  const { count } = await sql`
    update parapet_feeds set lease_until = ${fromNow(sql, LEASE_SECS)} where ${holds(sql, feed)}`;
  return count > 0;
}

async function endRun(sql: Sql, feed: Lease, changes: Fragment): Promise<void> {
  await sql`update parapet_feeds set lease = null, lease_until = null, ${changes} where ${holds(sql, feed)}`;
}

export function recordSuccess(sql: Sql, feed: Lease): Promise<void> {
  return endRun(
    sql,
    feed,
    sql`
    next_run_at = coalesce(next_run_at, now() + interval_secs * interval '1 second'),
    last_success_at = now(), last_error = null, failures = 0`,
  );
}

export function recordFailure(sql: Sql, feed: Lease, error: string, waitSecs: number): Promise<void> {
  return endRun(
    sql,
    feed,
    sql`
    next_run_at = coalesce(next_run_at, ${fromNow(sql, waitSecs)}), last_error = ${error}, failures = failures + 1`,
  );
}

/** For a server that stops: any other goes on at once. */
export function releaseFeed(sql: Sql, feed: Lease): Promise<void> {
  return endRun(sql, feed, sql`next_run_at = now()`);
}

/** Only for a database that no other server uses. */
export async function releaseAbandonedFeeds(sql: Sql): Promise<void> {
  await sql`update parapet_feeds set lease = null, lease_until = null, next_run_at = now() where lease is not null`;
}

/** So that a trial restore contacts nobody. Returns how many were paused. */
export async function pauseRestoredFeeds(sql: Sql): Promise<number> {
  const { count } = await sql`
    update parapet_feeds set paused = true, lease = null, lease_until = null where not paused`;
  return count;
}

import type { Sql } from '../../platform/db.ts';
import type { AuditQuery, Poll } from './replies.ts';

/** Adds counts to the stored ones. Needs the lock of `Activity`, as two servers could insert the same row. */
export async function addPolls(sql: Sql, polls: Poll[]): Promise<void> {
  if (polls.length === 0) return;
  // Another server may have stored a later poll meanwhile.
  const later = ['username', 'key_name', 'address', 'collection_title', 'last_polled_at', 'last_taken'].map(
    (name) => `${name} = case when n.last_polled_at >= p.last_polled_at then n.${name} else p.${name} end`,
  );
  const same = `coalesce(p.account_id, -1) = coalesce(n.account_id, -1)
    and p.protocol = n.protocol and p.collection_id = n.collection_id`;
  await sql`
    with counted as (
      select * from json_populate_recordset(null::parapet_polls, ${JSON.stringify(polls)}::text::json)
    ), added as (
      update parapet_polls p set ${sql.unsafe(later.join())},
        total_requests = p.total_requests + n.total_requests, total_taken = p.total_taken + n.total_taken
      from counted n where ${sql.unsafe(same)}
    )
    insert into parapet_polls
    select * from counted n where not exists (select from parapet_polls p where ${sql.unsafe(same)})`;
}

/** The latest first. */
export function listPolls(sql: Sql, { account, collection, limit }: AuditQuery): Promise<Poll[]> {
  return sql<Poll[]>`
    select * from parapet_polls
    where ${account === undefined ? sql`true` : sql`username = ${account}`}
      and ${collection === undefined ? sql`true` : sql`collection_id = ${collection}`}
    order by last_polled_at desc, username, collection_id limit ${limit ?? null}`;
}

import type { Migration } from '../../db/migrate.ts';

export const idempotencyKeys: Migration = {
  name: 'idempotency keys',
  apply: (sql) =>
    sql`
    create table tracker_idempotency_keys (
      digest text primary key,
      org_id bigint not null references tracker_orgs on delete cascade,
      pentest_id bigint references tracker_pentests on delete cascade,
      request_digest text not null,
      reply text not null,
      created_at timestamptz not null default now()
    );
    create index on tracker_idempotency_keys (pentest_id)`.simple(),
};

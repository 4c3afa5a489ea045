import type { Migration } from '../../db/migrate.ts';

export const keyParents: Migration = {
  name: 'parents of API keys',
  apply: (sql) =>
    sql`
    alter table tracker_api_keys add column parent_id bigint references tracker_api_keys on delete cascade;
    create index on tracker_api_keys (parent_id);

    -- The audit log says which key issued which. A revoked key's place goes to the nearest one above it.
    with recursive issued as (
      select (details->>'id')::bigint as id, key_id as parent_id from tracker_audit_log
      where action = 'POST /api-keys' and key_id < (details->>'id')::bigint
    ), heirs as (
      select id, parent_id from issued where parent_id in (select id from tracker_api_keys)
      union all
      select issued.id, heirs.parent_id from heirs join issued on issued.parent_id = heirs.id
      where not exists (select from tracker_api_keys k where k.id = heirs.id)
    )
    update tracker_api_keys k set parent_id = heirs.parent_id from heirs where heirs.id = k.id`.simple(),
};

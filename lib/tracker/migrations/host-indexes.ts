import type { Migration } from '../../db/migrate.ts';

export const hostIndexes: Migration = {
  name: 'indexes by host',
  apply: (sql) =>
    sql`
    -- Names and addresses are their own host, so an import of those adds nothing to it.
    create index on tracker_assets (pentest_id, host) where host <> value;
    -- An engagement that the statistics do not know seems to have one row, and then the index by engagement
    -- and id looks as good as these. A query that says "pentest_id + 0" (withoutIndex) cannot use that one.
    drop index tracker_observations_pentest_id_named_host_idx, tracker_observations_pentest_id_tracker_record_target_idx;
    create index tracker_observations_by_host on tracker_observations ((pentest_id + 0), named_host)
      where named_host is not null;
    create index tracker_observations_by_target
      on tracker_observations ((pentest_id + 0), (tracker_record_target(value) collate "C"))
      where kind in ('ip', 'dns_record')`.simple(),
};

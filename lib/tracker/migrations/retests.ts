import type { Migration } from '../../db/migrate.ts';

export const retests: Migration = {
  name: 'retests and what scans probed',
  apply: (sql) =>
    sql`
    alter table tracker_pentests add column retest_of bigint references tracker_pentests on delete set null;
    alter table tracker_findings
      add column retest_of bigint references tracker_findings on delete set null,
      add column retest_result text;
    create index on tracker_findings (retest_of) where retest_of is not null;
    -- One row for all the targets of a report that share a port list, which can be kilobytes long.
    create table tracker_probes (
      pentest_id bigint not null references tracker_pentests on delete cascade,
      -- A protocol whose ports were probed, or what hosts did: answered or silent.
      kind text not null,
      ports text not null,
      -- Pairs of an address, range or name, and when it was probed in milliseconds since 1970.
      targets text not null
    );
    create unique index on tracker_probes (pentest_id, kind, md5(ports), md5(targets))`.simple(),
};

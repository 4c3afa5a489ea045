import type { Migration } from '../../db/migrate.ts';

export const engagementMembers: Migration = {
  name: 'members of an engagement',
  apply: (sql) =>
    sql`
    alter table tracker_members add column access text not null default 'all';
    alter table tracker_pentests add column restricted boolean not null default false;
    create table tracker_pentest_members (
      pentest_id bigint not null references tracker_pentests on delete cascade,
      org_id bigint not null,
      user_id bigint not null,
      -- Null keeps the role in the organization.
      role text,
      created_at timestamptz not null default now(),
      primary key (pentest_id, user_id),
      foreign key (org_id, user_id) references tracker_members on delete cascade
    );
    create index on tracker_pentest_members (org_id, user_id)`.simple(),
};

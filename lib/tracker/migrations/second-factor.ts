import type { Migration } from '../../db/migrate.ts';

export const secondFactor: Migration = {
  name: 'second factor',
  apply: (sql) =>
    sql`
    alter table tracker_users
      add column totp_secret text,
      -- The time step of the last code that was accepted.
      add column totp_step bigint;
    create table tracker_recovery_codes (
      user_id bigint not null references tracker_users on delete cascade,
      digest text not null,
      primary key (user_id, digest)
    );
    alter table tracker_orgs add column require_second_factor boolean not null default false;
    alter table tracker_sessions
      add column waits_for_code boolean not null default false,
      -- The secret of an enrolment that this session has begun.
      add column offered_secret text,
      add column created_at timestamptz not null default '-infinity';
    alter table tracker_sessions alter created_at set default now()`.simple(),
};

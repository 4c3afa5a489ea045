import type { Migration } from '../../db/migrate.ts';

export const singleSignOn: Migration = {
  name: 'single sign-on',
  apply: (sql) =>
    sql`
    alter table tracker_users alter column password_hash drop not null;
    create table tracker_user_identities (
      issuer text not null,
      subject text not null,
      user_id bigint not null references tracker_users on delete cascade,
      -- What the provider called the person, to show them. Nothing is matched by it.
      label text,
      created_at timestamptz not null default now(),
      primary key (issuer, subject),
      unique (user_id, issuer)
    );
    create table tracker_sign_on_attempts (
      digest text primary key,
      address text not null,
      -- The session that asked to link an identity.
      session_id bigint references tracker_sessions on delete cascade,
      expires_at timestamptz not null
    );
    create index on tracker_sign_on_attempts (address, expires_at);
    create index on tracker_sign_on_attempts (session_id)`.simple(),
};

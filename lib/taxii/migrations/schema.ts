import type { DatabaseSchema } from '../../db/migrate.ts';
import { createOpenTaxiiTables } from './opentaxii-tables.ts';

/** Steps only add, so that OpenTAXII can still open the database. */
export const taxiiSchema: DatabaseSchema = {
  component: 'TAXII service',
  oldestPostgres: 9.4,
  migrations: [
    { name: "OpenTAXII's tables", apply: createOpenTaxiiTables },
    {
      // All nullable and without defaults: no table is rewritten, and other programs need not fill them.
      name: 'paging marks, exact versions and status owners',
      apply: (sql) =>
        sql.unsafe(`
          alter table opentaxii_collection add column last_date_added timestamp;
          alter table opentaxii_stixobject 
            add column version_text text, add column spec_version_implied boolean, add column came_first boolean;
          alter table opentaxii_job add column account_id integer, add column details text`),
    },
    {
      name: 'TAXII 1 labels, owners and results in parts',
      apply: (sql) =>
        sql.unsafe(`
          alter table services add column parapet_properties text;
          alter table data_collections add column last_label timestamptz;
          alter table content_blocks add column content_is_xml boolean;
          alter table subscriptions add column account_id integer;
          alter table result_sets
            add column account_id integer, add column last_block_id integer, add column part_size integer,
            add column complete_until timestamptz, add column record_count integer;
          create table parapet_result_parts (
            result_set_id varchar(150) references result_sets on delete cascade, part_number integer,
            after_label timestamptz not null, after_block_id integer not null, begin_time timestamptz not null,
            primary key (result_set_id, part_number))`),
    },
    {
      name: 'TLP levels and the owners of objects',
      apply: (sql) =>
        sql.unsafe(`
          alter table accounts add column max_tlp text;
          alter table opentaxii_collection add column max_tlp text;
          alter table opentaxii_stixobject
            add column tlp smallint, add column owner_id integer, add column content_digest text;
          create table parapet_markings (
            collection_id uuid references opentaxii_collection on delete cascade, id text collate "C",
            tlp smallint not null, primary key (collection_id, id))`),
    },
    {
      name: 'addresses of API roots, and hidden collections',
      async apply(sql, foundVersion) {
        await sql.unsafe(`
          alter table opentaxii_api_root add column listed_by_id boolean, add column slugs text[];
          alter table opentaxii_collection add column hidden boolean`);
        // Keeps the address that clients know: the name where Parapet has served, and otherwise the UUID. A
        // backup of OpenTAXII's own database is restored at version 1, so it keeps the UUID.
        if (foundVersion > 1) await sql`update opentaxii_api_root set listed_by_id = false`;
      },
    },
    {
      name: 'keys, suspension and the history of accounts',
      apply: (sql) =>
        sql.unsafe(`
          alter table accounts
            add column curates text, add column suspended boolean, add column token_generation integer,
            add column retired_hashes text, add column last_sync text;
          create table parapet_account_keys (
            id serial primary key, account_id integer not null references accounts on delete cascade,
            name text not null, digest text not null unique, created_at timestamptz not null default now(),
            expires_at timestamptz, last_used_at timestamptz);
          create index parapet_account_keys_account on parapet_account_keys (account_id)`),
    },
    {
      // No foreign keys: the trail outlives accounts and collections.
      name: 'the audit trail',
      apply: (sql) =>
        sql.unsafe(`
          create table parapet_audit (
            id bigserial, at timestamptz, account_id integer, username text not null, key_name text, address text,
            protocol text not null, action text not null, collection_id text, collection_title text,
            details text not null, primary key (at, id));
          create index parapet_audit_by_account on parapet_audit (username, at, id);
          create index parapet_audit_by_collection on parapet_audit (collection_id, at, id);
          create index parapet_audit_by_action on parapet_audit (action, at, id);
          create table parapet_polls (
            account_id integer, username text not null, key_name text, address text, protocol text not null,
            collection_id text not null, collection_title text not null, last_polled_at timestamptz not null,
            last_taken bigint not null, total_requests bigint not null, total_taken bigint not null);
          create unique index parapet_polls_key on parapet_polls (coalesce(account_id, -1), protocol, collection_id);
          create table parapet_credential_uses (
            account_id integer not null, username text not null, credential text not null, key_name text,
            address text, protocol text not null, last_used_at timestamptz not null);
          create unique index parapet_credential_uses_key
            on parapet_credential_uses (account_id, credential, coalesce(key_name, ''))`),
    },
    {
      name: 'the values that objects name',
      apply: (sql) =>
        sql.unsafe(`
          alter table opentaxii_stixobject
            add column value_keys integer[], add column blockable text[], add column valid_from timestamp,
            add column valid_until timestamp, add column unreadable boolean`),
    },
    {
      name: 'upstream feeds',
      apply: (sql) =>
        sql.unsafe(`
          create table parapet_feeds (
            id serial primary key, collection_id uuid not null references opentaxii_collection on delete cascade,
            source text not null, interval_secs integer not null, paused boolean not null, checkpoint text,
            created_at timestamptz not null default now(), next_run_at timestamptz default now(),
            lease uuid, lease_until timestamptz, last_attempt_at timestamptz, last_success_at timestamptz,
            last_error text, failures integer not null default 0, stored bigint not null default 0,
            unchanged bigint not null default 0, refused bigint not null default 0);
          create table parapet_feed_refusals (
            feed_id integer references parapet_feeds on delete cascade, id bigserial,
            at timestamptz not null default now(), digest text not null, object_id text not null,
            version text not null, reason text not null, awaits text collate "C", body text,
            primary key (feed_id, id));
          create index parapet_feed_refusals_digest on parapet_feed_refusals (digest);
          create index parapet_feed_refusals_final on parapet_feed_refusals (feed_id, id) where awaits is null;
          create index parapet_feed_refusals_held on parapet_feed_refusals (feed_id, awaits, id) where awaits is not null`),
    },
  ],
};

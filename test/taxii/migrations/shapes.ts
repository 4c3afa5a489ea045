import { ADMIN_SQL } from '../client.ts';

export const ROOT = '10000000-0000-4000-8000-000000000001';
export const COLLECTION = '20000000-0000-4000-8000-000000000002';
export const TOOL = 'tool--30000000-0000-4000-8000-000000000003';

const TAXII1_TABLES = `
  create table services (
    id varchar(150) primary key, type varchar(150), _properties text not null,
    date_created timestamptz, date_updated timestamptz);
  create table data_collections (
    id serial primary key, name varchar(300) unique, type varchar(150), description text, bindings text,
    accept_all_content boolean, available boolean, volume integer, date_created timestamptz);
  create table service_to_collection (
    service_id varchar(150) references services on delete cascade,
    collection_id integer references data_collections on delete cascade, primary key (service_id, collection_id));
  create table inbox_messages (
    id serial primary key, message_id text, result_id text, record_count integer, partial_count boolean,
    subscription_collection_name text, subscription_id text, exclusive_begin_timestamp_label timestamptz,
    inclusive_end_timestamp_label timestamptz, original_message bytea not null, content_block_count integer,
    destination_collections text, service_id varchar(150) references services on delete cascade,
    date_created timestamptz);
  create table content_blocks (
    id serial primary key, message text, timestamp_label timestamptz, content bytea not null,
    inbox_message_id integer references inbox_messages on delete cascade, binding_id varchar(300),
    binding_subtype varchar(300), date_created timestamptz);
  create table collection_to_content_block (
    collection_id integer references data_collections on delete cascade,
    content_block_id integer references content_blocks on delete cascade,
    primary key (collection_id, content_block_id));
  create table result_sets (
    id varchar(150) primary key, collection_id integer references data_collections on delete cascade,
    bindings text, begin_time timestamptz, end_time timestamptz, date_created timestamptz);
  create table subscriptions (
    id varchar(150) primary key, collection_id integer references data_collections on delete cascade, params text,
    status varchar(150), service_id varchar(150) references services on delete cascade, date_created timestamptz);`;

const TAXII2 = `
  create type job_status_enum as enum ('pending', 'complete');
  create type job_detail_status_enum as enum ('success', 'failure', 'pending');
  create table opentaxii_api_root (
    id uuid primary key, "default" boolean not null, title varchar(100) not null, description text,
    is_public boolean not null);
  create table opentaxii_collection (
    id uuid primary key, api_root_id uuid references opentaxii_api_root on delete cascade,
    title varchar(100) not null, description text, alias varchar(100), is_public boolean not null,
    is_public_write boolean not null, unique (api_root_id, alias));
  create table opentaxii_stixobject (
    pk uuid primary key, id varchar(100), collection_id uuid references opentaxii_collection on delete cascade,
    type varchar(50), spec_version varchar(10), date_added timestamp, version timestamp, serialized_data json,
    unique (collection_id, id, version));
  create table opentaxii_job (
    id uuid primary key, api_root_id uuid references opentaxii_api_root on delete cascade, status job_status_enum,
    request_timestamp timestamp, completed_timestamp timestamp, total_count integer, success_count integer,
    failure_count integer, pending_count integer);
  create table opentaxii_job_detail (
    id uuid primary key, job_id uuid references opentaxii_job on delete cascade, stix_id varchar(100),
    version timestamp, message text, status job_detail_status_enum);
  insert into opentaxii_api_root values ('${ROOT}', false, 'Old Root', null, false);
  insert into opentaxii_collection values ('${COLLECTION}', '${ROOT}', 'Old', null, null, false, false);
  insert into opentaxii_stixobject values ('${ROOT}', '${TOOL}', '${COLLECTION}', 'tool', '2.1', '2021-01-01', '2020-01-01',
    '{"created": "2020-01-01T00:00:00.000Z", "modified": "2020-01-01T00:00:00.000Z", "name": "Old"}');`;

function taxii1(services: [id: string, type: string, properties: object][]) {
  const rows = services.map(
    ([id, type, properties]) => `('${id}', '${type}', '${JSON.stringify(properties)}')`,
  );
  return `${ADMIN_SQL} ${TAXII1_TABLES}
    insert into services values ${rows};
    insert into data_collections values (default, 'feed', 'DATA_FEED', null, '[]', true, true, 1, now());
    insert into service_to_collection select id, 1 from services;
    insert into content_blocks values (default, null, '2021-01-01Z', '<old/>', null, 'urn:example', null, now());
    insert into collection_to_content_block values (1, 1);`;
}

const OPENTAXII_1 = taxii1([
  ['in', 'inbox', { address: '/in', accept_all_content: true, destination_collection_required: true }],
  ['out', 'poll', { address: '/out' }],
]);
const OLD_INDEX =
  'create index ix_opentaxii_stixobject_date_added_id on opentaxii_stixobject (date_added, id);';

function alter(change: string, columnsByTable: Record<string, string>) {
  return Object.entries(columnsByTable)
    .flatMap(([table, columns]) =>
      columns.split(' ').map((column) => `alter table ${table} alter ${column} ${change};`),
    )
    .join('');
}

const RUST_PORT = [
  taxii1([
    ['in', 'INBOX', { properties: { path: '/in', destination_collections: ['feed'] } }],
    ['out', 'POLL', { properties: { path: '/out' } }],
  ]),
  TAXII2,
  OLD_INDEX,
  alter('set not null', {
    accounts: 'username password_hash',
    services: 'type',
    data_collections: 'name type',
    inbox_messages: 'message_id content_block_count',
    subscriptions: 'status',
    opentaxii_stixobject: 'id type spec_version date_added version serialized_data',
    opentaxii_job: 'status',
    opentaxii_job_detail: 'stix_id version status',
  }),
  alter('set default true', {
    opentaxii_api_root: 'is_public',
    opentaxii_collection: 'is_public',
    data_collections: 'available',
  }),
  alter('set default now()', {
    content_blocks: 'date_created timestamp_label',
    opentaxii_stixobject: 'date_added',
  }),
  alter(`set default 'pending'`, { opentaxii_job: 'status', opentaxii_job_detail: 'status' }),
  `create table account_activity (id bigserial primary key, account_id integer not null references accounts on delete cascade);
   create table _sqlx_migrations (version bigint primary key);`,
].join('');

/** Small databases as each earlier server leaves them, with an inbox at /in and a poll service at /out. */
export const SHAPES = {
  'the current OpenTAXII': `${OPENTAXII_1} ${TAXII2}
    create index ix_opentaxii_stixobject_col_date_added_id on opentaxii_stixobject (collection_id, date_added, id);`,
  'OpenTAXII 0.9.3': OPENTAXII_1 + TAXII2 + OLD_INDEX,
  'OpenTAXII 0.9.3 without TAXII 2': OPENTAXII_1,
  'OpenTAXII 0.7': `${OPENTAXII_1} ${TAXII2} ${OLD_INDEX}
    alter table opentaxii_collection drop is_public_write;
    alter table opentaxii_job drop total_count, drop success_count, drop failure_count, drop pending_count;`,
  'the Rust port': RUST_PORT,
};

import type { Sql } from '../../platform/db.ts';

const ENUMS = {
  job_status_enum: `'pending', 'complete'`,
  job_detail_status_enum: `'success', 'failure', 'pending'`,
};

interface Table {
  columns: string;
  /** The columns of each plain index. */
  indexes?: string[][];
  uniqueIndexes?: string[][];
}

/** In an order that lets each refer to those before it. */
const TABLES: Record<string, Table> = {
  accounts: {
    columns: `
      id serial primary key, username varchar(256) unique, password_hash varchar(256), is_admin boolean,
      _permissions text not null`,
  },
  services: {
    columns: `
      date_created timestamptz, id varchar(150) primary key, type varchar(150), _properties text not null,
      date_updated timestamptz`,
  },
  data_collections: {
    columns: `
      date_created timestamptz, id serial primary key, name varchar(300), type varchar(150), description text,
      accept_all_content boolean, bindings text, available boolean, volume integer`,
    uniqueIndexes: [['name']],
  },
  service_to_collection: {
    columns: `
      service_id varchar(150) references services on delete cascade,
      collection_id integer references data_collections on delete cascade,
      primary key (service_id, collection_id)`,
  },
  inbox_messages: {
    columns: `
      date_created timestamptz, id serial primary key, message_id text, result_id text, record_count integer,
      partial_count boolean, subscription_collection_name text, subscription_id text,
      exclusive_begin_timestamp_label timestamptz, inclusive_end_timestamp_label timestamptz,
      original_message bytea not null, content_block_count integer, destination_collections text,
      service_id varchar(150) references services on update cascade on delete cascade`,
  },
  content_blocks: {
    columns: `
      date_created timestamptz, id serial primary key, message text, timestamp_label timestamptz,
      inbox_message_id integer references inbox_messages on update cascade on delete cascade,
      content bytea not null, binding_id varchar(300), binding_subtype varchar(300)`,
    indexes: [['timestamp_label'], ['binding_id'], ['binding_subtype']],
  },
  collection_to_content_block: {
    columns: `
      collection_id integer references data_collections on delete cascade,
      content_block_id integer references content_blocks on delete cascade,
      primary key (collection_id, content_block_id)`,
    indexes: [['content_block_id']],
  },
  result_sets: {
    columns: `
      date_created timestamptz, id varchar(150) primary key,
      collection_id integer references data_collections on update cascade on delete cascade,
      bindings text, begin_time timestamptz, end_time timestamptz`,
  },
  subscriptions: {
    columns: `
      date_created timestamptz, id varchar(150) primary key,
      collection_id integer references data_collections on update cascade on delete cascade,
      params text, status varchar(150),
      service_id varchar(150) references services on update cascade on delete cascade`,
  },
  opentaxii_api_root: {
    columns: `
      id uuid primary key, "default" boolean not null, title varchar(100) not null, description text,
      is_public boolean not null`,
    indexes: [['title']],
  },
  opentaxii_collection: {
    columns: `
      id uuid primary key, api_root_id uuid references opentaxii_api_root on delete cascade,
      title varchar(100) not null, description text, alias varchar(100), is_public boolean not null,
      is_public_write boolean not null, unique (api_root_id, alias)`,
    indexes: [['title']],
  },
  // Bytewise comparison, and none of OpenTAXII's six single-column indexes, which only slow writes.
  opentaxii_stixobject: {
    columns: `
      pk uuid primary key, id varchar(100) collate "C",
      collection_id uuid references opentaxii_collection on delete cascade, type varchar(50) collate "C",
      spec_version varchar(10), date_added timestamp, version timestamp, serialized_data json,
      unique (collection_id, id, version)`,
  },
  opentaxii_job: {
    columns: `
      id uuid primary key, api_root_id uuid references opentaxii_api_root on delete cascade,
      status job_status_enum, request_timestamp timestamp, completed_timestamp timestamp, total_count integer,
      success_count integer, failure_count integer, pending_count integer`,
    indexes: [['api_root_id', 'id']],
  },
  opentaxii_job_detail: {
    columns: `
      id uuid primary key, job_id uuid references opentaxii_job on delete cascade, stix_id varchar(100),
      version timestamp, message text, status job_detail_status_enum`,
    indexes: [['job_id'], ['stix_id']],
  },
};

/** Columns that OpenTAXII gained between 0.5.0 and 0.9.3. The defaults keep an older release writing. */
const LATER_COLUMNS = [
  ['opentaxii_api_root', 'is_public', 'boolean not null default false'],
  ['opentaxii_collection', 'is_public', 'boolean not null default false'],
  ['opentaxii_collection', 'is_public_write', 'boolean not null default false'],
  ...['total', 'success', 'failure', 'pending'].map((kind) => ['opentaxii_job', `${kind}_count`, 'integer']),
] as [table: string, column: string, definition: string][];

/** For each table with a name that any program might use, a column that marks it as OpenTAXII's. */
const MARKS = {
  accounts: '_permissions',
  services: '_properties',
  data_collections: 'bindings',
  inbox_messages: 'original_message',
  content_blocks: 'binding_id',
  result_sets: 'collection_id',
  subscriptions: 'collection_id',
};

/** The columns of each of OpenTAXII's tables that the database has. */
export async function presentColumns(sql: Sql): Promise<Map<string, string[]>> {
  const tables = await sql<{ name: string; columns: string[] }[]>`
    select relname as name, array_agg(attname::text) as columns
    from pg_class join pg_attribute on attrelid = pg_class.oid
    where relname::text = any(${Object.keys(TABLES)}::text[]) and pg_table_is_visible(pg_class.oid)
    group by relname`;
  return new Map(tables.map(({ name, columns }) => [name, columns]));
}

function refuseOthersTables(columns: Map<string, string[]>): void {
  const others = Object.entries(MARKS)
    .filter(([table, mark]) => columns.get(table)?.includes(mark) === false)
    .map(([table, mark]) => `"${table}" has no column ${mark}`);
  if (others.length > 0) {
    throw new Error(
      `the database has tables that are neither OpenTAXII's nor Parapet's: ${others.join(', ')}. ` +
        "Nothing was changed. Check the database's URL, or give Parapet a database of its own",
    );
  }
}

function tableStatements(name: string, { columns, indexes = [], uniqueIndexes = [] }: Table): string[] {
  const index = (on: string[]): string => `index ix_${name}_${on.join('_')} on ${name} (${on.join(', ')})`;
  return [
    `create table ${name} (${columns})`,
    ...indexes.map((on) => `create ${index(on)}`),
    ...uniqueIndexes.map((on) => `create unique ${index(on)}`),
  ];
}

/** Creates whichever of OpenTAXII's tables, types and columns are missing, and leaves the rest as they are. */
export async function createOpenTaxiiTables(sql: Sql): Promise<void> {
  // Every table has a row type of its name, so one catalog answers for both.
  const types = await sql<{ typname: string }[]>`select typname from pg_type where pg_type_is_visible(oid)`;
  const present = new Set(types.map(({ typname }) => typname));
  const isMissing = ([name]: [string, unknown]): boolean => !present.has(name);
  const columns = await presentColumns(sql);
  refuseOthersTables(columns);
  const statements = [
    ...Object.entries(ENUMS)
      .filter(isMissing)
      .map(([name, values]) => `create type ${name} as enum (${values})`),
    ...Object.entries(TABLES)
      .filter(isMissing)
      .flatMap(([name, table]) => tableStatements(name, table)),
    ...LATER_COLUMNS.filter(([table, column]) => columns.get(table)?.includes(column) === false).map(
      ([table, column, definition]) => `alter table ${table} add column ${column} ${definition}`,
    ),
  ];
  if (statements.length > 0) await sql.unsafe(statements.join(';\n'));
}

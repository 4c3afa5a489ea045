import { changeSchema } from '../../db/schema-change.ts';
import type { Db, Sql } from '../../platform/db.ts';
import { NEEDS_LEVEL, UNDEFINED } from '../tlp/levels.ts';
import { BLOCK_LABEL } from '../v1/blocks.ts';
import { NEEDS_VALUES } from '../values/columns.ts';

interface Index {
  name: string;
  table: string;
  columns: string;
  where?: string;
  /** Finds rows by an element of an array. */
  inverted?: boolean;
}

/** Not numbered migrations, because an index on a large table is built outside any transaction. */
const INDEXES: readonly Index[] = [
  {
    name: 'parapet_stixobject_by_date',
    table: 'opentaxii_stixobject',
    columns: 'collection_id, date_added, id, version',
  },
  {
    name: 'parapet_stixobject_by_type',
    table: 'opentaxii_stixobject',
    columns: 'collection_id, type, date_added, id, version',
  },
  {
    name: 'parapet_stixobject_later_arrivals',
    table: 'opentaxii_stixobject',
    columns: 'collection_id, id, version',
    where: 'came_first is not true',
  },
  {
    name: 'parapet_stixobject_by_hash',
    table: 'opentaxii_stixobject',
    columns: 'uuid_hash(collection_id), hashtext(id), version',
  },
  {
    name: 'parapet_stixobject_ungraded',
    table: 'opentaxii_stixobject',
    columns: 'collection_id, date_added, pk',
    where: NEEDS_LEVEL,
  },
  {
    name: 'parapet_stixobject_undefined_marking',
    table: 'opentaxii_stixobject',
    columns: 'collection_id, date_added, id, version',
    where: `tlp = ${UNDEFINED}`,
  },
  {
    name: 'parapet_stixobject_by_value',
    table: 'opentaxii_stixobject',
    columns: 'value_keys',
    where: 'value_keys is not null',
    inverted: true,
  },
  {
    name: 'parapet_stixobject_unread_values',
    table: 'opentaxii_stixobject',
    columns: 'collection_id, date_added, pk',
    where: NEEDS_VALUES,
  },
  { name: 'parapet_blocks_by_label', table: 'content_blocks', columns: `(${BLOCK_LABEL}), id` },
  // Without it, deleting one inbox message reads every block.
  { name: 'parapet_blocks_by_message', table: 'content_blocks', columns: 'inbox_message_id' },
];

/** Up to this size an index builds quickly, so it is built without `concurrently`. */
const SMALL_TABLE_BYTES = 16 * 1024 * 1024;
const MAX_COLLISIONS = 10;
const MAX_PAUSE_MS = 1000;
/** The errors of two concurrent builds of one index: a deadlock, or a duplicate name. */
const COLLISION_CODES = ['40P01', '42P07', '23505'];

interface IndexState {
  /** Null if there is no such index, false if its build is unfinished or was interrupted. */
  valid: boolean | null;
  small: boolean;
  otherBuilder: boolean;
}

async function stateOf(sql: Sql, { name, table }: Index): Promise<IndexState> {
  const [state] = await sql<[IndexState]>`
    select
      (select indisvalid from pg_index join pg_class on pg_class.oid = indexrelid
        where indrelid = ${table}::text::regclass and relname = ${name}) as valid,
      pg_relation_size(${table}::text::regclass) <= ${SMALL_TABLE_BYTES} as small,
      exists (select from pg_stat_activity
        where datname = current_database() and state = 'active'
          and query ~ '^(create|drop) index concurrently (if exists )?parapet_') as "otherBuilder"`;
  return state;
}

function definitionOf({ name, table, columns, where, inverted }: Index): string {
  // With `fastupdate`, each search would read a list of the latest insertions from end to end.
  const keys = inverted ? `using gin (${columns}) with (fastupdate = off)` : `(${columns})`;
  return `${name} on ${table} ${keys}${where ? ` where ${where}` : ''}`;
}

function buildAtOnce(db: Db, index: Index): Promise<boolean> {
  return changeSchema(db, async (sql) => {
    if ((await stateOf(sql, index)).valid) return false;
    await sql.unsafe(`drop index if exists ${index.name}`);
    await sql.unsafe(`create index ${definitionOf(index)}`);
    return true;
  });
}

/**
 * Servers that start together poll for each other's builds instead of sharing a lock. A concurrent build
 * waits for every running statement, so it would deadlock with one that waits for the lock.
 */
async function ensureIndex(db: Db, index: Index): Promise<boolean> {
  for (let collisions = 0; ; ) {
    const { valid, small, otherBuilder } = await stateOf(db, index);
    if (valid) return false;
    if (small) return buildAtOnce(db, index);
    try {
      if (!otherBuilder) {
        if (valid === false) await db.unsafe(`drop index concurrently if exists ${index.name}`);
        await db.unsafe(`create index concurrently ${definitionOf(index)}`);
        return true;
      }
    } catch (error) {
      const { code = '' } = error as { code?: string };
      if (!COLLISION_CODES.includes(code) || ++collisions > MAX_COLLISIONS) throw error;
    }
    await new Promise((resolve) => setTimeout(resolve, Math.random() * MAX_PAUSE_MS));
  }
}

/** Builds the indexes that are missing or broken, and returns a line for each. */
export async function ensureIndexes(db: Db): Promise<string[]> {
  const built: string[] = [];
  for (const index of INDEXES) {
    if (await ensureIndex(db, index)) built.push(`TAXII service: index ${index.name}`);
  }
  return built;
}

/** The names of the indexes that `ensureIndexes` would build. Works before their tables exist. */
export async function pendingIndexes(sql: Sql): Promise<string[]> {
  const valid = await sql<{ relname: string }[]>`
    select relname from pg_index join pg_class on pg_class.oid = indexrelid
    where indisvalid and pg_table_is_visible(indexrelid)`;
  return INDEXES.map(({ name }) => name).filter((name) => !valid.some(({ relname }) => relname === name));
}

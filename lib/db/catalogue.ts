import type postgres from 'postgres';
import type { Sql } from '../platform/db.ts';

// A backup's SQL must run on PostgreSQL 9.4, as the exchange's does.

export interface DatabaseColumn {
  name: string;
  /** Without its length, because a cast to that would cut a value short instead of refusing it. */
  type: string;
  canBeLarge: boolean;
  /** Quoted by the database. */
  sequence: string | null;
}

export interface DatabaseTable {
  name: string;
  /** Without generated columns. */
  columns: DatabaseColumn[];
}

export function identifier(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

/** Every table that the services can see, except the list of migrations, the database's id and those of extensions. */
export async function listTables(sql: Sql): Promise<DatabaseTable[]> {
  const rows = await sql<{ name: string; columns: string }[]>`
    select relname as name, json_agg(json_build_object(
        'name', attname, 'type', format_type(atttypid, -1), 'canBeLarge', attlen = -1,
        'sequence', pg_get_serial_sequence(c.oid::regclass::text, attname)) order by attnum)::text as columns
    from pg_class c join pg_namespace n on n.oid = relnamespace join pg_attribute a on attrelid = c.oid
    where relkind in ('r', 'p') and nspname = any(current_schemas(false)) and pg_table_is_visible(c.oid)
      and relname not in ('parapet_migrations', 'parapet_identity') and attnum > 0 and not attisdropped
      and coalesce(row_to_json(a) ->> 'attgenerated', '') = ''
      and not exists (select from pg_depend where classid = 'pg_class'::regclass and objid = c.oid and deptype = 'e')
    group by relname order by relname`;
  return rows.map(({ name, columns }) => ({ name, columns: JSON.parse(columns) }));
}

export async function lockTables(
  sql: Sql,
  tables: DatabaseTable[],
  mode: 'share' | 'exclusive',
): Promise<void> {
  if (tables.length === 0) return;
  await sql.unsafe(`lock table ${tables.map(({ name }) => identifier(name))} in access ${mode} mode`);
}

/** Makes values read and print the same everywhere, and lets the transaction take as long as it needs. */
export function useExactText(sql: Sql): postgres.PendingQuery<postgres.Row[]> {
  return sql`
    select set_config(name, wanted, true) from pg_settings join (values
      ('TimeZone', 'UTC'), ('IntervalStyle', 'postgres'), ('bytea_output', 'hex'), ('extra_float_digits', '3'),
      ('synchronize_seqscans', 'off'), ('statement_timeout', '0'), ('transaction_timeout', '0')
    ) as chosen (name, wanted) using (name)`;
}

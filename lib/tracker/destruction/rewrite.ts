// A deleted row stays in its table's files, indexes and statistics until those are written anew.
import type { Db, Sql } from '../../platform/db.ts';

/** Later queries queue behind a statement that waits for a table, so it soon gives up. */
const LOCK_WAIT_MS = 300;

export interface TableToRewrite {
  /** With its indexes. */
  bytes: number;
  isOwn: boolean;
  /** CLUSTER needs one. Quoted by the database. */
  index: string | null;
}

export async function describeTable(sql: Sql, table: string): Promise<TableToRewrite | undefined> {
  await sql.unsafe(`set local lock_timeout = ${LOCK_WAIT_MS}`);
  const [found] = await sql<TableToRewrite[]>`
    select pg_total_relation_size(t.oid) as bytes, pg_has_role(relowner, 'usage') as "isOwn", (
      select quote_ident(i.relname) from pg_index join pg_class i on i.oid = indexrelid
        join pg_am a on a.oid = i.relam
      where indrelid = t.oid and indisvalid and indpred is null and amname = 'btree'
      order by indisprimary desc, i.oid limit 1) as index
    from pg_class t where t.oid = to_regclass(${table})`;
  return found;
}

/**
 * Copies the live rows to new files, and returns whether old statistics remain. This uses CLUSTER since,
 * unlike VACUUM FULL, it runs in a transaction, and so takes a lock timeout through a pooler too.
 */
export async function rewriteTable(sql: Sql, table: string, index: string): Promise<boolean> {
  await sql`set local statement_timeout = 0`;
  await sql`cluster ${sql(table)} using ${sql.unsafe(index)}`;
  await sql`alter table ${sql(table)} set without cluster`;
  const [{ mayDelete }] = await sql<[{ mayDelete: boolean }]>`
    select has_table_privilege('pg_catalog.pg_statistic', 'delete') as "mayDelete"`;
  if (mayDelete) {
    await sql`
      delete from pg_catalog.pg_statistic where starelid = to_regclass(${table})
        or starelid in (select indexrelid from pg_index where indrelid = to_regclass(${table}))`;
  }
  await sql`analyze ${sql(table)}`;
  // ANALYZE leaves the statistics of an empty table as they were.
  const kept = await sql`
    select from pg_stats where tablename = ${table} and schemaname = any(current_schemas(false))
      and not exists (select from ${sql(table)}) limit 1`;
  return kept.length > 0;
}

/** Earlier statistics are deleted rows too. */
export async function rewriteStatistics(db: Db): Promise<'done' | 'busy' | 'forbidden'> {
  const read = (): Promise<[{ file: string; isOwn: boolean }]> => db<[{ file: string; isOwn: boolean }]>`
    select pg_relation_filenode('pg_catalog.pg_statistic')::text as file, pg_has_role(datdba, 'usage') as "isOwn"
    from pg_database where datname = current_database()`;
  const [before] = await read();
  if (!before.isOwn) return 'forbidden';
  await db`vacuum (full, skip_locked) pg_catalog.pg_statistic`;
  const [after] = await read();
  return after.file === before.file ? 'busy' : 'done';
}

/** Whether anything may still read what this transaction deleted. A rewrite would copy those rows along. */
export async function isStillVisible(sql: Sql, xid: string): Promise<boolean> {
  const readers = await sql`
    select from (
      select backend_xmin as horizon from pg_stat_activity where datname = current_database() or datid is null
      union all select xmin from pg_replication_slots
      union all select catalog_xmin from pg_replication_slots where database = current_database()
    ) as horizons where age(horizon) >= age(${xid}::text::xid) and age(${xid}::text::xid) >= 0 limit 1`;
  return readers.length > 0;
}

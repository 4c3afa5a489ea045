import { isDatabaseBusy } from '../../db/errors.ts';
import { mustRowsStayInPlace, stopKeepingRows } from '../../db/row-places.ts';
import { lock, transaction } from '../../db/transaction.ts';
import type { DatabaseFiles } from '../../platform/database-files.ts';
import type { Db, Sql } from '../../platform/db.ts';
import { describeTable, rewriteTable } from './rewrite.ts';

/** A rewrite locks its table. A PostgreSQL server is shared, so larger tables are left to its operator. */
const MAX_SHARED_TABLE_BYTES = 512 * 1024 * 1024;

const ROOM = 'free space on the disk';
const READERS = 'a running backup or export';
export const BUSY_TABLE = 'a table that is in use';

/** Smallest first, so that a full disk holds up as few as it can. The exchange's hold nothing of the tracker. */
export async function trackerTables(sql: Sql): Promise<string[]> {
  const tables = await sql<{ name: string }[]>`
    select relname as name from pg_class
    where relkind = 'r' and starts_with(relname, 'tracker_') and pg_table_is_visible(oid) order by relpages, oid`;
  return tables.map(({ name }) => name);
}

/** One transaction rewrites the table and notes that, so that any server can go on after a kill. */
async function scrubIn(
  sql: Sql,
  table: string,
  databaseFiles: DatabaseFiles | undefined,
): Promise<'done' | 'left' | 'no room'> {
  await lock(sql, 'scrub');
  // Read before the rewrite, which does not serve a record that begins later.
  const waiting = await sql<{ id: number }[]>`
    select id from tracker_destructions where finished_at is null and ${table} = any(tables_to_rewrite)`;
  if (waiting.length === 0) return 'done';

  if (databaseFiles) await stopKeepingRows(sql);
  const found = await describeTable(sql, table);
  // The copy is written twice: to its files and to the log.
  if (found && databaseFiles && !(await databaseFiles.hasRoomFor(2 * found.bytes))) return 'no room';
  const index = found?.isOwn && (databaseFiles || found.bytes <= MAX_SHARED_TABLE_BYTES) && found.index;
  const statisticsLeft = index ? await rewriteTable(sql, table, index) : false;
  const left = found && !index ? [table] : [];
  await sql`
    update tracker_destructions set tables_to_rewrite = array_remove(tables_to_rewrite, ${table}),
      tables_not_rewritten = tables_not_rewritten || ${left}::text[],
      statistics_left = statistics_left or ${statisticsLeft}
    where id = any(${waiting.map(({ id }) => id)}::bigint[])`;
  return left.length > 0 ? 'left' : 'done';
}

/** Returns what it must wait for, if anything. */
export async function scrubTable(
  db: Db,
  table: string,
  databaseFiles: DatabaseFiles | undefined,
): Promise<string | undefined> {
  try {
    const outcome = await transaction(db, async (sql) =>
      mustRowsStayInPlace(db) ? 'being read' : scrubIn(sql, table, databaseFiles),
    );
    if (outcome === 'being read') return READERS;
    // This locks nobody out, and lets new rows overwrite the deleted ones.
    if (outcome === 'left') await db`vacuum (analyze, skip_locked) ${db(table)}`;
    return outcome === 'no room' ? ROOM : undefined;
  } catch (error) {
    if (isDatabaseBusy(error)) return BUSY_TABLE;
    throw error;
  }
}

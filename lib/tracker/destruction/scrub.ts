// Erases what deleting leaves in storage. Each step is noted in the record, so it can stop and go on anywhere.
import { within } from '../../core/deadline.ts';
import type { DatabaseFiles } from '../../platform/database-files.ts';
import type { Db } from '../../platform/db.ts';
import type { FileStore } from '../../platform/file-store.ts';
import { sweepLooseFiles } from '../files/lifecycle.ts';
import { ForeignStoreError } from '../files/store-owner.ts';
import { isStillVisible, rewriteStatistics } from './rewrite.ts';
import { BUSY_TABLE, scrubTable, trackerTables } from './scrub-tables.ts';

const SWEEP_WAIT_MS = 20_000;

const OLD_READERS = 'an older transaction, backup or replica that can still read it';
const FILES = 'a running backup, or a file store that is down or keeps locked versions';
const FOREIGN_STORE = 'the operator, because another database has claimed the file store';
const FAULT = "the operator; the server's log has the error";

export interface ScrubHost {
  db: Db;
  files: FileStore;
  /** Given for the embedded database. */
  databaseFiles?: DatabaseFiles | undefined;
  isStopping?(): boolean;
}

export async function unfinishedScrubs(db: Db): Promise<number[]> {
  const rows = await db<{ id: number }[]>`
    select id from tracker_destructions where finished_at is null order by id`;
  return rows.map(({ id }) => id);
}

/**
 * The records at this stage whose last step nobody can see behind. A row's `xmin` is the transaction that
 * last wrote it: the destruction, or the rewrite of its last table.
 */
async function ready({ db, databaseFiles }: ScrubHost, stage: 'new' | 'rewritten'): Promise<number[]> {
  const rows = await db<{ id: number; xid: string }[]>`
    select id, xmin::text as xid from tracker_destructions
    where finished_at is null and not database_scrubbed
      and tables_to_rewrite ${stage === 'new' ? db`is null` : db`= '{}'`}`;
  const ids: number[] = [];
  for (const { id, xid } of rows) if (databaseFiles || !(await isStillVisible(db, xid))) ids.push(id);
  return ids;
}

/** Returns what it must wait for, if it could not do everything. */
async function scrubDatabase(host: ScrubHost): Promise<string | undefined> {
  const { db, databaseFiles } = host;
  await db`
    update tracker_destructions set database = ${databaseFiles ? 'embedded' : 'postgresql'},
      tables_to_rewrite = ${await trackerTables(db)}::text[], waiting_for = null
    where id = any(${await ready(host, 'new')}::bigint[]) and tables_to_rewrite is null`;
  const due = await db<{ name: string }[]>`
    select name from tracker_destructions, unnest(tables_to_rewrite) with ordinality as due (name, place)
    where finished_at is null group by name order by min(place)`;
  let obstacle: string | undefined;
  for (const { name } of due) {
    if (host.isStopping?.()) return 'the server to start again';
    obstacle = (await scrubTable(db, name, databaseFiles)) ?? obstacle;
  }

  const rewritten = await ready(host, 'rewritten');
  if (rewritten.length === 0) return obstacle;
  const statistics = await rewriteStatistics(db);
  if (statistics === 'busy') return BUSY_TABLE;
  await databaseFiles?.eraseLeftovers();
  await db`
    update tracker_destructions set database_scrubbed = true, waiting_for = null,
      statistics_left = statistics_left or ${statistics === 'forbidden'}
    where id = any(${rewritten}::bigint[])`;
  return obstacle;
}

/** Does what can be done now for every unfinished destruction. Several servers may run it at once. */
export async function scrubDestroyed(host: ScrubHost): Promise<void> {
  const { db } = host;
  const ids = await unfinishedScrubs(db);
  if (ids.length === 0) return;
  // Side by side, so that a store that fails or hangs does not hold up the database.
  const [database, files] = await Promise.allSettled([
    scrubDatabase(host),
    within(SWEEP_WAIT_MS, sweepLooseFiles(host)),
  ]);
  await db`
    update tracker_destructions set finished_at = clock_timestamp(), waiting_for = null, file_keys = '{}'
    where finished_at is null and database_scrubbed
      and not exists (select from tracker_loose_files where key = any(file_keys))`;

  const obstacle = database.status === 'fulfilled' ? (database.value ?? OLD_READERS) : FAULT;
  const isForeign = files.status === 'rejected' && files.reason instanceof ForeignStoreError;
  const reason = db`case when database_scrubbed then ${isForeign ? FOREIGN_STORE : FILES} else ${obstacle} end`;
  // Only if it differs, since each write moves the row's `xmin`.
  await db`
    update tracker_destructions set waiting_for = ${reason}
    where id = any(${ids}::bigint[]) and finished_at is null and waiting_for is distinct from ${reason}`;
  for (const outcome of [database, files]) if (outcome.status === 'rejected') throw outcome.reason;
}

import { readdir, rm, statfs } from 'node:fs/promises';
import { join } from 'node:path';
import type { DatabaseFiles } from '../../lib/platform/database-files.ts';
import type { Db, Sql } from '../../lib/platform/db.ts';
import { syncFolder } from '../system/durable.ts';

/** PostgreSQL stops if it cannot write its log, so four of those files must always fit. */
const SPARE_BYTES = 64 * 1024 * 1024;
/** Lower numbers belong to the files that the database was created with. */
const FIRST_USER_FILE = 16_384;
/** A table's or index's number, perhaps marked as temporary, with its fork and segment. */
const RELATION_FILE = /^(?:t\d+_)?(\d+)(?:_[a-z]+)?(?:\.\d+)?$/;

/**
 * Old log files are renamed for reuse with their contents, and lie ahead of the one in use. This moves the
 * log past them all, so that PostgreSQL itself deletes each when it is safe to.
 */
async function eraseLog(sql: Sql): Promise<void> {
  const logFiles = async (): Promise<string[]> =>
    (await sql`select name from pg_ls_waldir() where name ~ '^[0-9A-F]{24}$'`).map(({ name }) => name);
  await sql`set wal_recycle = off`;
  try {
    await sql`checkpoint`;
    const old = await logFiles();
    for (let round = 0; (await logFiles()).some((name) => old.includes(name)); round++) {
      if (round > old.length + 2) throw new Error('the write-ahead log does not move on');
      await sql`select pg_switch_wal()`;
      await sql`checkpoint`;
    }
  } finally {
    await sql`reset wal_recycle`;
  }
}

/** A kill during a rewrite or migration leaves a copy of a table, which PostgreSQL never removes. */
async function removeOrphans(sql: Sql, folder: string): Promise<void> {
  const [{ database }] = await sql<[{ database: string }]>`
    select oid::text as database from pg_database where datname = current_database()`;
  const rows = await sql<{ file: string | null }[]>`
    select pg_relation_filenode(oid)::text as file from pg_class`;
  const owned = new Set(rows.map(({ file }) => file));
  const tables = join(folder, 'base', database);
  for (const name of await readdir(tables)) {
    const file = RELATION_FILE.exec(name)?.[1];
    if (file && Number(file) >= FIRST_USER_FILE && !owned.has(file)) await rm(join(tables, name));
  }
  await syncFolder(tables);
}

export function databaseFiles(db: Db, folder: string): DatabaseFiles {
  return {
    async hasRoomFor(bytes) {
      const { bavail, bsize } = await statfs(folder);
      return bavail * bsize > bytes + SPARE_BYTES;
    },
    async eraseLeftovers() {
      // Holding the only connection means that no transaction is making a file meanwhile.
      const sql = await db.reserve();
      try {
        await eraseLog(sql);
        await removeOrphans(sql, folder);
        await syncFolder(join(folder, 'pg_wal'));
      } finally {
        sql.release();
      }
    },
  };
}

import { FILES } from '../archive/layout.ts';
import { type ArchiveEntry, type ArchiveFile, unpackArchive } from '../archive/tar.ts';
import { explain } from '../core/errors.ts';
import { quote } from '../core/refusal.ts';
import { webStreamOf } from '../core/streams.ts';
import { identifier, listTables, lockTables, useExactText } from '../db/catalogue.ts';
import { applyPending, type DatabaseSchema, pendingMigrations } from '../db/migrate.ts';
import { changeSchema } from '../db/schema-change.ts';
import type { ArchiveHost } from '../platform/archive-host.ts';
import type { Db, Sql } from '../platform/db.ts';
import type { FileStore } from '../platform/file-store.ts';
import { pauseRestoredFeeds } from '../taxii/feeds/leases.ts';
import { ensureIndexes } from '../taxii/migrations/indexes.ts';
import { taxiiSchema } from '../taxii/migrations/schema.ts';
import { trackerSchema } from '../tracker/migrations/index.ts';
import { cancelRestoredScans } from '../tracker/scans/control.ts';
import { type Manifest, SCHEMAS } from './format.ts';
import { loadRows } from './load-rows.ts';

export interface Restored {
  /** Tables and columns that are in the archive but are not Parapet's. */
  leftOut: string[];
  cancelledScans: number;
  pausedFeeds: number;
}

function schemasIn(manifest: Manifest): DatabaseSchema[] {
  return SCHEMAS.filter(({ component }) => component in manifest.schemas);
}

async function requireEmpty(sql: Sql, manifest: Manifest): Promise<void> {
  const advice = 'Restore into a new data directory or a new database';
  for (const { name } of await listTables(sql)) {
    const rows = await sql.unsafe(`select 1 from ${identifier(name)} limit 1`);
    if (rows.length > 0) throw new Error(`the database already holds data, in ${quote(name)}. ${advice}`);
  }
  for (const schema of schemasIn(manifest)) {
    const applied = schema.migrations.length - (await pendingMigrations(sql, schema)).length;
    if (applied > (manifest.schemas[schema.component] ?? 0))
      throw new Error(`the database has been migrated beyond the backup's version. ${advice}`);
  }
}

async function storeFiles(entries: AsyncIterable<ArchiveEntry>, files: FileStore): Promise<void> {
  for await (const { name, content } of entries) {
    if (!name.startsWith(FILES)) continue;
    await files.put(name.slice(FILES.length), webStreamOf(content)).catch(explain(`cannot store ${name}`));
  }
}

/**
 * Loads a verified archive. The files go first and the rows in one transaction, so that wherever this
 * stops, no row lacks its file and the database is either whole or still empty.
 */
export async function restoreArchive(
  host: ArchiveHost,
  archive: ArchiveFile,
  manifest: Manifest,
  { db, files, claimStore }: { db: Db; files: FileStore; claimStore(): Promise<void> },
): Promise<Restored> {
  const schemas = schemasIn(manifest);
  const asArchived = schemas.map((schema) => ({
    ...schema,
    migrations: schema.migrations.slice(0, manifest.schemas[schema.component]),
  }));
  await requireEmpty(db, manifest);
  if (schemas.includes(trackerSchema)) await claimStore();
  await storeFiles(unpackArchive(host, archive), files);
  const restored = await changeSchema(db, async (sql) => {
    await useExactText(sql);
    // A server may have been started on it meanwhile.
    await lockTables(sql, await listTables(sql), 'exclusive');
    await requireEmpty(sql, manifest);
    await applyPending(sql, asArchived);
    const leftOut = await loadRows(sql, manifest, unpackArchive(host, archive));
    await applyPending(sql, schemas);
    return {
      leftOut,
      cancelledScans: schemas.includes(trackerSchema) ? await cancelRestoredScans(sql) : 0,
      pausedFeeds: schemas.includes(taxiiSchema) ? await pauseRestoredFeeds(sql) : 0,
    };
  });
  if (schemas.includes(taxiiSchema))
    await ensureIndexes(db).catch(explain('the data is in, but parapet migrate must finish its indexes'));
  return restored;
}

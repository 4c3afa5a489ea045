import { version } from '../../package.json';
import { type LineQuery, readInParts } from '../archive/parts.ts';
import { Semaphore } from '../core/semaphore.ts';
import {
  type DatabaseColumn,
  type DatabaseTable,
  identifier,
  listTables,
  lockTables,
  useExactText,
} from '../db/catalogue.ts';
import { isDatabaseBusy } from '../db/errors.ts';
import { pendingMigrations } from '../db/migrate.ts';
import { perPool } from '../db/per-pool.ts';
import { reaching } from '../db/pieces.ts';
import { hasRoom } from '../db/room.ts';
import { keepingRowsInPlace, stopKeepingRows } from '../db/row-places.ts';
import { beginWatched } from '../db/silence.ts';
import type { Db, Sql } from '../platform/db.ts';
import { taxiiSchema } from '../taxii/migrations/schema.ts';
import { type ArchivedTable, FORMAT, FORMAT_VERSION, type Manifest, SCHEMAS } from './format.ts';
import { canKeepRows, readAsOf, startKeepingRows } from './kept-rows.ts';

/**
 * Their rows are left out. A restore must not revive a session that has since ended, or schedule the
 * deletion of a file that the original server has since begun to use.
 */
const TRANSIENT_TABLES = [
  'tracker_sessions',
  'tracker_idempotency_keys',
  'tracker_loose_files',
  'parapet_sign_in_failures',
];

/** Takes some of a table's rows, each a JSON array. It may wait for the local disk, and for nothing else. */
export type KeepRows = (table: ArchivedTable, lines: string[]) => Promise<void>;

async function schemaVersions(sql: Sql, tables: DatabaseTable[]): Promise<Manifest['schemas']> {
  const versions: Manifest['schemas'] = {};
  // The exchange's first step makes the tables that OpenTAXII would have made.
  if (tables.some(({ name }) => name === 'content_blocks')) versions[taxiiSchema.component] = 1;
  for (const schema of SCHEMAS) {
    const pending = await pendingMigrations(sql, { ...schema, oldestPostgres: 0 });
    const applied = schema.migrations.length - pending.length;
    if (applied > 0) versions[schema.component] = applied;
  }
  if (Object.keys(versions).length === 0) throw new Error("the database has none of Parapet's tables");
  return versions;
}

async function describe(
  sql: Sql,
  { name, type, sequence }: DatabaseColumn,
): Promise<ArchivedTable['columns'][0]> {
  if (!sequence) return { name, type };
  const [state] = await sql.unsafe<[{ last_value: string; is_called: boolean }]>(
    `select last_value::text, is_called from ${sequence}`,
  );
  return { name, type, sequence: state };
}

function sizeOf({ name, type }: DatabaseColumn): string {
  const bytes =
    type === 'bytea' ? `2 * octet_length(${identifier(name)})` : `octet_length(${identifier(name)}::text)`;
  return `coalesce(${bytes}, 0)::bigint`;
}

function linesOf({ name, columns }: DatabaseTable): LineQuery {
  const texts = columns.map((column) => `${identifier(column.name)}::text collate "C"`);
  const size = ['0', ...columns.filter(({ canBeLarge }) => canBeLarge).map(sizeOf)].join(' + ');
  return { line: `array_to_json(array[${texts}])::text`, size, from: identifier(name) };
}

/** The manifest, with no rows counted yet. */
async function describeAll(sql: Sql, present: DatabaseTable[]): Promise<Manifest> {
  const created_at = new Date().toISOString();
  const schemas = await schemaVersions(sql, present);
  const tables: ArchivedTable[] = [];
  for (const { name, columns } of present) {
    const archived: ArchivedTable = { name, rows: 0, columns: [] };
    for (const column of columns) archived.columns.push(await describe(sql, column));
    tables.push(archived);
  }
  return {
    format: FORMAT,
    format_version: FORMAT_VERSION,
    parapet_version: version,
    created_at,
    schemas,
    tables,
  };
}

function lasting(tables: DatabaseTable[]): DatabaseTable[] {
  return tables.filter(({ name }) => !TRANSIENT_TABLES.includes(name));
}

async function copyRows(
  manifest: Manifest,
  present: DatabaseTable[],
  partsOf: (table: DatabaseTable) => AsyncIterable<string[]>,
  keep: KeepRows,
): Promise<Manifest> {
  for (const table of lasting(present)) {
    const archived = manifest.tables.find(({ name }) => name === table.name) as ArchivedTable;
    for await (const lines of partsOf(table)) {
      await keep(archived, lines);
      archived.rows += lines.length;
    }
  }
  return manifest;
}

async function inOneTransaction(db: Db, keep: KeepRows): Promise<Manifest> {
  const expected = await listTables(db);
  return beginWatched(db, 'isolation level repeatable read read only', async (sql): Promise<Manifest> => {
    // Locked before the first query takes the snapshot, in which a table rewritten later would look empty.
    await lockTables(sql, expected, 'share');
    await useExactText(sql);
    const present = await listTables(sql);
    await lockTables(sql, present, 'share');
    const manifest = await describeAll(sql, present);
    return copyRows(manifest, present, (table) => readInParts(sql, linesOf(table)), keep);
  });
}

/** Triggers that were left would keep a copy of every row that changes. */
function stopHoweverLong(db: Db): Promise<void> {
  return stopKeepingRows(db).catch((error) =>
    isDatabaseBusy(error) ? stopHoweverLong(db) : Promise.reject(error),
  );
}

async function inSteps(db: Db, keep: KeepRows): Promise<Manifest> {
  const present = await listTables(db);
  const names = lasting(present).map(({ name }) => name);
  const { manifest, moment } = await db.begin(async (sql) => ({
    manifest: await describeAll(sql, present),
    moment: await startKeepingRows(sql, names),
  }));
  try {
    return await copyRows(
      manifest,
      present,
      (table) => readAsOf(db, moment, table.name, linesOf(table)),
      keep,
    );
  } finally {
    await stopHoweverLong(reaching(db, []));
  }
}

const turnsOf = perPool(() => new Semaphore(1));

/** Passes every row of one consistent snapshot to `keep`, table by table in the order of the manifest. */
export async function takeSnapshot(db: Db, keep: KeepRows, sharesConnection: boolean): Promise<Manifest> {
  // Keeping rows needs room on the database's disk, and one transaction needs none.
  if (!sharesConnection || !(await hasRoom(db)) || !(await canKeepRows(db)))
    return inOneTransaction(db, keep);
  return turnsOf(db).take(() => keepingRowsInPlace(db, () => inSteps(db, keep)));
}

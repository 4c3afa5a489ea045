import { version } from '../../package.json';
import { readInParts } from '../archive/parts.ts';
import {
  type DatabaseColumn,
  type DatabaseTable,
  identifier,
  listTables,
  lockTables,
  useExactText,
} from '../db/catalogue.ts';
import { pendingMigrations } from '../db/migrate.ts';
import type { Db, Sql } from '../platform/db.ts';
import { taxiiSchema } from '../taxii/migrations/schema.ts';
import { type ArchivedTable, FORMAT, FORMAT_VERSION, type Manifest, SCHEMAS } from './format.ts';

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
type KeepRows = (table: ArchivedTable, lines: string[]) => Promise<void>;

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

function partsOf(sql: Sql, { name, columns }: DatabaseTable): AsyncGenerator<string[]> {
  const texts = columns.map((column) => `${identifier(column.name)}::text collate "C"`);
  const size = ['0', ...columns.filter(({ canBeLarge }) => canBeLarge).map(sizeOf)].join(' + ');
  return readInParts(sql, { line: `array_to_json(array[${texts}])::text`, size, from: identifier(name) });
}

/** Passes every row of one consistent snapshot to `keep`, table by table in the order of the manifest. */
export async function takeSnapshot(db: Db, keep: KeepRows): Promise<Manifest> {
  const expected = await listTables(db);
  return db.begin('isolation level repeatable read read only', async (sql): Promise<Manifest> => {
    // Locked before the first query takes the snapshot, in which a table rewritten later would look empty.
    await lockTables(sql, expected, 'share');
    const created_at = new Date().toISOString();
    await useExactText(sql);
    const present = await listTables(sql);
    await lockTables(sql, present, 'share');
    const schemas = await schemaVersions(sql, present);
    const tables: ArchivedTable[] = [];
    for (const table of present) {
      const archived: ArchivedTable = { name: table.name, rows: 0, columns: [] };
      for (const column of table.columns) archived.columns.push(await describe(sql, column));
      tables.push(archived);
      if (TRANSIENT_TABLES.includes(table.name)) continue;
      for await (const lines of partsOf(sql, table)) {
        await keep(archived, lines);
        archived.rows += lines.length;
      }
    }
    return {
      format: FORMAT,
      format_version: FORMAT_VERSION,
      parapet_version: version,
      created_at,
      schemas,
      tables,
    };
  });
}

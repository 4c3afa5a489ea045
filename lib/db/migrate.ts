import type { Db, Sql } from '../platform/db.ts';
import { changeSchema } from './schema-change.ts';

/** One step. Its number is its position in the list, so a released step is never moved or edited. */
export interface Migration {
  name: string;
  /** `foundVersion` is the number of steps that the data had been through before this run. */
  apply(sql: Sql, foundVersion: number): Promise<unknown>;
}

export interface DatabaseSchema {
  component: string;
  /** The oldest PostgreSQL that the component's SQL runs on, such as 9.4. */
  oldestPostgres: number;
  migrations: readonly Migration[];
}

async function requirePostgres(sql: Sql, { component, oldestPostgres }: DatabaseSchema): Promise<void> {
  const [server] = await sql<[{ version: string }]>`select current_setting('server_version') as version`;
  if (Number.parseFloat(server.version) < oldestPostgres) {
    throw new Error(
      `the ${component} needs PostgreSQL ${oldestPostgres} or later, but this is ${server.version}`,
    );
  }
}

/** The steps that a database still lacks. Changes nothing; refuses a database newer than the program. */
export async function pendingMigrations(sql: Sql, schema: DatabaseSchema): Promise<readonly Migration[]> {
  await requirePostgres(sql, schema);
  const [table] = await sql<
    [{ present: boolean }]
  >`select to_regclass('parapet_migrations') is not null as present`;
  if (!table.present) return schema.migrations;

  const [{ version }] = await sql<[{ version: number }]>`
    select coalesce(max(version), 0) as version from parapet_migrations where component = ${schema.component}`;
  if (version > schema.migrations.length) {
    throw new Error(
      `the database is newer than this program: its ${schema.component} schema is at version ${version}, ` +
        `and this program knows ${schema.migrations.length}. Upgrade Parapet`,
    );
  }
  return schema.migrations.slice(version);
}

/** Applies what is pending inside a `changeSchema`, and returns the names. */
export async function applyPending(sql: Sql, schemas: readonly DatabaseSchema[]): Promise<string[]> {
  await sql`
    create table if not exists parapet_migrations (
      component text not null,
      version integer not null,
      name text not null,
      applied_at timestamptz not null default now(),
      primary key (component, version)
    )`;
  const applied: string[] = [];
  for (const schema of schemas) {
    const pending = await pendingMigrations(sql, schema);
    for (const migration of pending) {
      await migration.apply(sql, schema.migrations.length - pending.length);
      await sql`
        insert into parapet_migrations (component, version, name)
        values (${schema.component}, ${schema.migrations.indexOf(migration) + 1}, ${migration.name})`;
      applied.push(`${schema.component}: ${migration.name}`);
    }
  }
  return applied;
}

/** Applies what is pending, all or nothing, and returns the names. Safe to run from several servers. */
export function applyMigrations(db: Db, schemas: readonly DatabaseSchema[]): Promise<string[]> {
  return changeSchema(db, (sql) => applyPending(sql, schemas));
}

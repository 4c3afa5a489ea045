import { randomBytes } from 'node:crypto';
import { cpSync, existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import postgres from 'postgres';
import { driverOptions } from '../../lib/db/driver-options.ts';
import type { Db } from '../../lib/platform/db.ts';
import { dependencies } from '../../package.json';
import { poolOver } from '../../runtimes/embedded/socket.ts';
import { projectRoot } from './paths.ts';
import { type Row, rowsOf } from './rows.ts';

export function withPostgres<Result>(url: string, use: (db: Db) => Promise<Result>): Promise<Result> {
  const db = postgres(url, { ...driverOptions, max: 1 });
  return use(db).finally(() => db.end());
}

export function queryPostgres(url: string, text: string): Promise<Row[]> {
  return withPostgres(url, (db) => rowsOf(db, text));
}

/** A new empty database on the PostgreSQL at `adminUrl`. */
export async function createPostgresDatabase(adminUrl: string) {
  const name = `${process.env.TEST_DATABASE_PREFIX}${randomBytes(8).toString('hex')}`;
  await queryPostgres(adminUrl, `create database ${name}`);
  const url = new URL(adminUrl);
  url.pathname = `/${name}`;
  return { url: url.href, drop: () => dropDatabase(adminUrl, name) };
}

// `with (force)` would need PostgreSQL 13.
async function dropDatabase(adminUrl: string, name: string) {
  await queryPostgres(
    adminUrl,
    `select pg_terminate_backend(pid) from pg_stat_activity where datname = '${name}'`,
  );
  await queryPostgres(adminUrl, `drop database if exists ${name}`);
}

/** Drops what this run left on the PostgreSQL at `adminUrl`. */
export async function dropRunDatabases(adminUrl: string) {
  const left = await queryPostgres(
    adminUrl,
    `select datname from pg_database where datname like '${process.env.TEST_DATABASE_PREFIX}%'`,
  );
  for (const { datname } of left) await dropDatabase(adminUrl, datname);
}

async function openPglite(folder: string) {
  const { PGlite } = await import('@electric-sql/pglite');
  return PGlite.create(folder);
}

/** Lends the embedded database of a data directory that no server is using. */
export async function withEmbedded<Result>(
  dataDir: string,
  use: (db: Db) => Promise<Result>,
): Promise<Result> {
  const pglite = await openPglite(join(dataDir, 'database'));
  const db = poolOver(async (messages) => (await pglite.execProtocolRaw(messages)).slice(), false);
  return use(db).finally(() => db.end().finally(() => pglite.close()));
}

export function queryEmbedded(dataDir: string, text: string): Promise<Row[]> {
  return withEmbedded(dataDir, (db) => rowsOf(db, text));
}

/** Gives a data directory an empty embedded database, by copying one: making it takes seconds. */
export async function copyEmptyDatabase(dataDir: string): Promise<void> {
  const template = join(
    projectRoot,
    `node_modules/.cache/parapet/pglite-${dependencies['@electric-sql/pglite']}`,
  );
  if (!existsSync(template)) {
    mkdirSync(dirname(template), { recursive: true });
    const draft = mkdtempSync(`${template}-`);
    await (await openPglite(draft)).close();
    try {
      renameSync(draft, template);
    } catch (error) {
      // Another test file may have got there first.
      rmSync(draft, { recursive: true });
      if (!existsSync(template)) throw error;
    }
  }
  cpSync(template, join(dataDir, 'database'), { recursive: true });
}

import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { copyEmptyDatabase, queryEmbedded, queryPostgres } from '../support/databases.ts';
import { databaseWith, hasPostgres } from '../support/own-postgres.ts';
import { runProgram, scratchFolder } from '../support/server.ts';

/** Where a server keeps its data. A `TestServer` is one. */
export interface Place {
  dataDir: string;
  databaseUrl?: string;
}

export async function newPlace(databaseUrl?: string): Promise<Place> {
  const dataDir = join(scratchFolder(), 'data');
  if (!databaseUrl) await copyEmptyDatabase(dataDir);
  return { dataDir, databaseUrl };
}

/** On the kind of database that this run tests. */
export async function emptyPlace() {
  return newPlace(hasPostgres ? await databaseWith() : undefined);
}

export function flagsOf({ dataDir, databaseUrl }: Place) {
  return ['--data-dir', dataDir, ...(databaseUrl ? ['--database-url', databaseUrl] : [])];
}

export function query({ dataDir, databaseUrl }: Place, text: string) {
  return databaseUrl ? queryPostgres(databaseUrl, text) : queryEmbedded(dataDir, text);
}

export async function backUp(place: Place, ...flags: string[]) {
  const file = join(scratchFolder(), 'backup.tar.gz');
  const outcome = await runProgram(['backup', ...flags, file, ...flagsOf(place)]);
  expect(outcome.code, outcome.stderr).toBe(0);
  return file;
}

export async function restore(file: string, place: Place) {
  const outcome = await runProgram(['restore', file, ...flagsOf(place)]);
  expect(outcome.code, outcome.stderr).toBe(0);
  return outcome;
}

/**
 * Whole rows as text, with their columns in the order of their names. It shares no code with the backup. The undo
 * log's counter and triggers are in another schema, and exist only once a change was slow enough to be cut up.
 */
const EVERYTHING = `
  set timezone = 'UTC';
  create temporary table everything (name text, line text);
  do $$ declare t record; begin
    for t in select table_name, string_agg(quote_ident(column_name), ',' order by column_name::text collate "C") as list
      from information_schema.columns where table_schema = 'public' and table_name not in ('parapet_migrations', 'parapet_identity')
      group by 1
    loop execute format('insert into everything select %L, row(%s)::text from %I', t.table_name, t.list, t.table_name);
    end loop;
  end $$;
  select name, line from everything
  union all select 'sequences', sequencename || ' ' || coalesce(last_value::text, 'unused') from pg_sequences
    where schemaname = 'public'
  union all select 'migrations', component || ' ' || version || ' ' || name from parapet_migrations
  union all select 'references', conrelid::regclass || ' ' || confrelid::regclass from pg_constraint where contype = 'f'
  union all select 'triggers', tgrelid::regclass || ' ' || tgname || ' ' || tgenabled::text from pg_trigger
    where not tgisinternal and tgfoid in (select oid from pg_proc where pronamespace = 'public'::regnamespace)`;

const TRANSIENT = [
  'tracker_sessions',
  'tracker_idempotency_keys',
  'tracker_loose_files',
  'parapet_sign_in_failures',
];

export function filesOf({ dataDir }: Place) {
  const root = join(dataDir, 'files');
  const names = existsSync(root) ? readdirSync(root, { recursive: true }).map(String) : [];
  return names
    .filter((name) => !/^(drafts|parapet-owner)/.test(name) && statSync(join(root, name)).isFile())
    .map(
      (name) =>
        `${name} ${createHash('sha256')
          .update(readFileSync(join(root, name)))
          .digest('hex')}`,
    )
    .sort();
}

/** Every lasting row, sequence and file. An embedded database must not be in use. */
export async function everythingIn(place: Place) {
  const found: Record<string, string[]> = { files: filesOf(place) };
  for (const { name, line } of await query(place, EVERYTHING)) {
    if (TRANSIENT.includes(name)) continue;
    found[name] ??= [];
    found[name].push(line);
  }
  for (const lines of Object.values(found)) lines.sort();
  return found;
}

/** Table by table, since the runner shows no difference between very large values. */
export function expectSameRows(actual: Record<string, string[]>, expected: Record<string, string[]>) {
  expect(Object.keys(actual).sort()).toEqual(Object.keys(expected).sort());
  for (const [table, rows] of Object.entries(expected)) expect(actual[table], table).toEqual(rows);
}

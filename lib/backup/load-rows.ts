import { MANIFEST, ROWS } from '../archive/layout.ts';
import type { ArchiveEntry } from '../archive/tar.ts';
import { explain } from '../core/errors.ts';
import { quote } from '../core/refusal.ts';
import { type DatabaseTable, identifier, listTables } from '../db/catalogue.ts';
import type { Sql } from '../platform/db.ts';
import type { ArchivedTable, Manifest } from './format.ts';
import { PartReader } from './read-archive.ts';

/** Turns off foreign keys and triggers, so that rows load unchanged in any order. The result turns them on again. */
async function suspendConstraints(sql: Sql, tables: DatabaseTable[]): Promise<() => Promise<void>> {
  const names = tables.map(({ name }) => identifier(name));
  const keys = await sql<{ owner: string; name: string; definition: string }[]>`
    select conrelid::regclass::text as owner, quote_ident(conname) as name, pg_get_constraintdef(oid) as definition
    from pg_constraint where contype = 'f' and conrelid = any(${names}::text[]::regclass[]) order by oid`;
  for (const { owner, name } of keys) await sql.unsafe(`alter table ${owner} drop constraint ${name}`);
  for (const name of names) await sql.unsafe(`alter table ${name} disable trigger user`);
  return async () => {
    for (const name of names) await sql.unsafe(`alter table ${name} enable trigger user; analyze ${name}`);
    for (const { owner, name, definition } of keys)
      await sql.unsafe(`alter table ${owner} add constraint ${name} ${definition}`);
  };
}

/** Columns are matched by name: a database from OpenTAXII has them in other orders, and of other types. */
function insertStatement(archived: ArchivedTable, target: DatabaseTable): string {
  const values = archived.columns.flatMap((source, at) => {
    const type = target.columns.find(({ name }) => name === source.name)?.type;
    if (!type) return [];
    const isTextAsBytes = type === 'bytea' && source.type !== 'bytea';
    const value = isTextAsBytes ? `convert_to(line ->> ${at}, 'UTF8')` : `(line ->> ${at})::${type}`;
    return [{ column: identifier(source.name), value }];
  });
  return `insert into ${identifier(target.name)} (${values.map(({ column }) => column)})
    select ${values.map(({ value }) => value)} from jsonb_array_elements($1::text::jsonb) as line`;
}

async function setSequences(sql: Sql, archived: ArchivedTable, target: DatabaseTable): Promise<void> {
  for (const { name, sequence } of target.columns) {
    if (!sequence) continue;
    const state = archived.columns.find((column) => column.name === name)?.sequence;
    await (state
      ? sql`select setval(${sequence}::text::regclass, ${state.last_value}::text::bigint, ${state.is_called})`
      : sql`select setval(${sequence}::text::regclass, max(${sql(name)})) from ${sql(target.name)}`);
  }
}

/** The tables and columns that another program had added to the database. */
function unknownNamesIn({ name, columns, rows }: ArchivedTable, target: DatabaseTable | undefined): string[] {
  if (rows === 0) return [];
  if (!target) return [`the table ${quote(name)}`];
  return columns
    .filter((column) => !target.columns.some((known) => known.name === column.name))
    .map((column) => `the column ${quote(column.name)} of ${quote(name)}`);
}

/** Fills empty tables from a verified archive, and returns the names of the tables and columns that it skipped. */
export async function loadRows(
  sql: Sql,
  manifest: Manifest,
  entries: AsyncIterable<ArchiveEntry>,
): Promise<string[]> {
  const tables = await listTables(sql);
  const targetOf = (archived: ArchivedTable): DatabaseTable | undefined =>
    tables.find(({ name }) => name === archived.name);
  const resumeConstraints = await suspendConstraints(sql, tables);
  const parts = new PartReader(manifest);
  for await (const entry of entries) {
    if (entry.name === MANIFEST) continue;
    if (!entry.name.startsWith(ROWS)) break;
    const { table, lines } = await parts.read(entry);
    const target = targetOf(table);
    if (!target) continue;
    await sql
      .unsafe(insertStatement(table, target), [`[${lines}]`])
      .catch(explain(`the database refused ${entry.name}`));
  }
  parts.requireAll();
  await resumeConstraints();
  for (const archived of manifest.tables) {
    const target = targetOf(archived);
    if (target) await setSequences(sql, archived, target);
  }
  return manifest.tables.flatMap((archived) => unknownNamesIn(archived, targetOf(archived)));
}

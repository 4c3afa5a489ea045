// The values that an organization's records hold for one field.
import type { Fragment, Sql } from '../../platform/db.ts';
import type { Caller } from '../operations/caller.ts';
import { hiddenPentests } from '../operations/visibility.ts';
import type { Value } from './checking.ts';
import type { CustomField } from './schemas.ts';

type Field = Pick<CustomField, 'applies_to' | 'name'>;

interface Store {
  table: string;
  column: string;
  /** To the value, within the column. */
  path: string[];
  rows: Fragment;
  /** What a refusal calls its rows. Absent for histories and proposals, which stop no change. */
  noun?: string;
}

export interface Held {
  /** As PostgreSQL writes it. */
  text: string;
  value: Value;
  noun: string | null;
  count: number;
}

function storesOf(sql: Sql, orgId: number, { applies_to, name }: Field): Store[] {
  const own = { column: 'fields', path: [name], rows: sql`org_id = ${orgId}` };
  if (applies_to === 'engagement') return [{ ...own, table: 'tracker_pentests', noun: 'engagement' }];
  const rows = sql`pentest_id in (select id from tracker_pentests where org_id = ${orgId})`;
  const findings = { ...own, table: 'tracker_findings' };
  return [
    { ...findings, rows: sql`${rows} and deleted_at is null`, noun: 'finding' },
    { ...findings, rows: sql`${rows} and deleted_at is not null`, noun: 'deleted finding' },
    { ...own, table: 'tracker_library_entries', noun: 'write-up' },
    { table: 'tracker_revisions', column: 'version', path: ['fields', name], rows },
    { table: 'tracker_revisions', column: 'changed', path: ['fields', name], rows },
    { table: 'tracker_proposals', column: 'request', path: ['changes', 'fields', name], rows },
  ];
}

/** Every change to a record holds its engagement's lock or the organization's, so none is under way after this. */
export async function lockRecords(sql: Sql, orgId: number): Promise<void> {
  await sql`select from tracker_pentests where org_id = ${orgId} order by id for no key update`;
}

/** Whether an engagement that the caller may not see holds a value, now or in a history or proposal. */
export async function isHeldOutOfSight(sql: Sql, caller: Caller, field: Field): Promise<boolean> {
  for (const { table, column, path, rows } of storesOf(sql, caller.org.id, field)) {
    if (table === 'tracker_library_entries') continue;
    const held = await sql`
      select from ${sql(table)} where ${rows} and ${sql(column)} #> ${path}::text[] <> 'null'
        and ${sql(table === 'tracker_pentests' ? 'id' : 'pentest_id')} in ${hiddenPentests(sql, caller)} limit 1`;
    if (held.length > 0) return true;
  }
  return false;
}

export async function readHeld(sql: Sql, orgId: number, field: Field): Promise<Held[]> {
  const held: Held[] = [];
  for (const { table, column, path, rows, noun = null } of storesOf(sql, orgId, field)) {
    const found = await sql<Held[]>`
      select value #>> '{}' as text, value, ${noun}::text as noun, count(*) from (
        select ${sql(column)} #> ${path}::text[] as value from ${sql(table)} where ${rows}) stored
      where value <> 'null' group by value order by count desc, value`;
    for (const row of found) held.push(row);
  }
  return held;
}

/** "2 findings and 1 write-up". Empty if no record is among them. */
export function describeHolders(held: Held[]): string {
  const counts = new Map<string, number>();
  for (const { noun, count } of held) if (noun) counts.set(noun, (counts.get(noun) ?? 0) + count);
  const parts = [...counts].map(([noun, count]) => `${count} ${noun}${count === 1 ? '' : 's'}`);
  return new Intl.ListFormat('en-GB').format(parts);
}

/** By a value's `text`. Null clears it in the records, and leaves it in their histories and proposals. */
export async function replaceHeld(
  sql: Sql,
  orgId: number,
  field: Field,
  replacements: Map<string, Value>,
): Promise<void> {
  if (replacements.size === 0) return;
  // A subquery, so that it is parsed once and not for each row.
  const byText = sql`(select ${JSON.stringify(Object.fromEntries(replacements))}::text::jsonb)`;
  for (const { table, column, path, rows, noun } of storesOf(sql, orgId, field)) {
    const next = sql`(${byText} -> (${sql(column)} #>> ${path}::text[]))`;
    await sql`
      update ${sql(table)}
      set ${sql(column)} = jsonb_set_lax(${sql(column)}, ${path}::text[], nullif(${next}, 'null'), false, 'delete_key')
      where ${rows} and ${noun ? sql`${next} is not null` : sql`${next} <> 'null'`}`;
  }
}

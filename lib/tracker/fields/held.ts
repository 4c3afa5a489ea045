// The values that an organization's records hold for one field.
import { groupBy } from '../../core/grouping.ts';
import { COSTLY_ROWS_PER_BATCH, inBatches, inBatchesOfText, selectColumn } from '../../db/batches.ts';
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
  value: Value;
  store: Store;
  /** The rows that hold it. */
  ids: number[];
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

/** For each store, the most common value first. */
export async function readHeld(sql: Sql, orgId: number, field: Field): Promise<Held[]> {
  let held: Held[] = [];
  for (const store of storesOf(sql, orgId, field)) {
    const { table, column, path, rows } = store;
    const byValue = new Map<Value, Held>();
    for (const ids of inBatches(await selectColumn(sql, sql`select id from ${sql(table)} where ${rows}`))) {
      const found = await sql<Omit<Held, 'store'>[]>`
        select value, json_agg(id) as ids from (
          select id, ${sql(column)} #> ${path}::text[] as value from ${sql(table)} where id = any(${ids}::bigint[])) stored
        where value <> 'null' group by value`;
      for (const { value, ids } of found)
        if (!byValue.get(value)?.ids.push(...ids)) byValue.set(value, { value, ids, store });
    }
    held = held.concat(
      [...byValue.values()].sort(
        (a, b) => b.ids.length - a.ids.length || ((a.value ?? 0) < (b.value ?? 0) ? -1 : 1),
      ),
    );
  }
  return held;
}

/** "2 findings and 1 write-up". Empty if no record is among them. */
export function describeHolders(held: Held[]): string {
  const counts = new Map<string, number>();
  for (const {
    store: { noun },
    ids,
  } of held)
    if (noun) counts.set(noun, (counts.get(noun) ?? 0) + ids.length);
  const parts = [...counts].map(([noun, count]) => `${count} ${noun}${count === 1 ? '' : 's'}`);
  return new Intl.ListFormat('en-GB').format(parts);
}

/** Stores each `value` in its rows. Null clears the field in the records, and leaves their histories and proposals alone. */
export async function replaceHeld(sql: Sql, replacements: Held[]): Promise<void> {
  for (const [{ table, column, path, noun }, values] of groupBy(replacements, 'store')) {
    const rows = values.flatMap(({ value, ids }) =>
      value === null && !noun ? [] : ids.map((id) => ({ id, value })),
    );
    rows.sort((a, b) => a.id - b.id);
    for (const batch of inBatchesOfText(rows, ({ value }) => String(value).length, COSTLY_ROWS_PER_BATCH))
      await sql`
        update ${sql(table)} t
        set ${sql(column)} = jsonb_set_lax(${sql(column)}, ${path}::text[], n.value, false, 'delete_key')
        from json_to_recordset(${JSON.stringify(batch)}::text::json) as n (id bigint, value jsonb) where t.id = n.id`;
  }
}

import type { Fragment, Sql } from '../../platform/db.ts';
import { type Page, selectPage } from '../operations/lists.ts';
import { found } from '../operations/resources.ts';
import type { CustomField, FieldHolder, FieldQuery } from './schemas.ts';

function fieldColumns(sql: Sql): Fragment {
  return sql`
    id, applies_to, name, label, type, choices, required, in_report, position,
    in_report or exists (
      select from tracker_report_templates t
      where t.org_id = tracker_custom_fields.org_id and 'fields.' || tracker_custom_fields.name = any(t.placeholders)) as printed`;
}

/** An organization's fields in their order: all of them, or those of findings or of engagements. */
export async function readFields(
  sql: Sql,
  orgId: number | Fragment,
  holder?: FieldHolder,
): Promise<CustomField[]> {
  const rows = await sql<CustomField[]>`
    select ${fieldColumns(sql)} from tracker_custom_fields where org_id = ${orgId} order by applies_to, position`;
  return rows.filter(({ applies_to }) => applies_to === (holder ?? applies_to));
}

/** For `readFields`, where only the engagement is at hand. */
export function orgOf(sql: Sql, pentestId: number): Fragment {
  return sql`(select org_id from tracker_pentests where id = ${pentestId})`;
}

export function listFields(sql: Sql, orgId: number, query: FieldQuery): Promise<Page<CustomField>> {
  return selectPage(sql, query, {
    columns: fieldColumns(sql),
    from: sql`tracker_custom_fields`,
    where: [sql`org_id = ${orgId}`, query.applies_to && sql`applies_to = ${query.applies_to}`],
    order: sql`applies_to, position`,
  });
}

export async function getField(sql: Sql, id: number): Promise<CustomField> {
  const rows = await sql<
    CustomField[]
  >`select ${fieldColumns(sql)} from tracker_custom_fields where id = ${id}`;
  return found(rows, 'field', id);
}

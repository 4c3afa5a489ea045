import type { Fragment, Sql } from '../../platform/db.ts';
import type { CustomField } from './schemas.ts';

export function fieldColumns(sql: Sql): Fragment {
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
  holder?: CustomField['applies_to'],
): Promise<CustomField[]> {
  const rows = await sql<CustomField[]>`
    select ${fieldColumns(sql)} from tracker_custom_fields where org_id = ${orgId} order by applies_to, position`;
  return rows.filter(({ applies_to }) => applies_to === (holder ?? applies_to));
}

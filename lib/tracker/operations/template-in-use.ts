import type { Fragment, Sql } from '../../platform/db.ts';

/** Whether the reports of the engagement `p` are in the template `t`. */
export function isInUse(sql: Sql): Fragment {
  return sql`
    p.org_id = t.org_id and coalesce(p.report_template_id = t.id, t.is_default and not p.standard_template)`;
}

import type { Fragment, Sql } from '../../../platform/db.ts';

/** The version in the prefix of a row's `cvss_vector`. */
export function cvssVersionColumn(sql: Sql): Fragment {
  return sql`substr(cvss_vector, 6, 3) as cvss_version`;
}

import type { Fragment, Sql } from '../../platform/db.ts';
import type { SearchTerm } from '../values/search-term.ts';

/** The asset or alias is the host that the term leads to, or a site that its URL lies under. */
export function isAbove(sql: Sql, { host, url }: SearchTerm): Fragment {
  if (!host) return sql`false`;
  return url
    ? sql`(value = ${host} or value like '%://%' and starts_with(${url}, value))`
    : sql`value = ${host}`;
}

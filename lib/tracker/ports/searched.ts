import type { Fragment, Sql } from '../../platform/db.ts';
import { searchTextHas } from '../hosts/text-search.ts';
import { readSearchTerm } from '../values/search-term.ts';

/** The port holds the text, or lies on the host of a URL, at its port if it names one. */
export function portMatches(sql: Sql, q: string): Fragment {
  const { host, port, url } = readSearchTerm(q);
  if (!url || !host) return searchTextHas(sql, q);
  return sql`(${searchTextHas(sql, q)} or host = ${host} ${port === undefined ? sql`` : sql`and port = ${port}`})`;
}

/** The port is stored under the asset that has the text as an alias. */
export function isBehindAlias(sql: Sql, pentestId: number, q: string): Fragment {
  const { host, port } = readSearchTerm(q);
  if (!host) return sql`false`;
  return sql`(host = (
      select a.value from tracker_aliases l join tracker_assets a on a.id = l.asset_id
      where l.pentest_id = ${pentestId} and l.value = ${host})
    ${port === undefined ? sql`` : sql`and port = ${port}`})`;
}

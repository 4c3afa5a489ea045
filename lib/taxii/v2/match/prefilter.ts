import type { Fragment, Sql } from '../../../platform/db.ts';
import type { Condition } from './conditions.ts';

/** With more substrings than this, searching the text for each is slower than parsing it. */
const MAX_SUBSTRINGS = 20;
const NEEDLESS_ESCAPE = String.raw`\\u00[2-7]`;

/** A `like` pattern for the longest part of the text that JSON writers have no reason to escape. */
function patternOf(substring: string): string {
  const stretches = substring.split(/[^ -~]|["\\/]/);
  const longest = stretches.reduce((best, each) => (each.length > best.length ? each : best));
  return `%${longest.replace(/[%_]/g, '\\$&')}%`;
}

/**
 * A condition on the row `o` that every match meets. It reads the stored JSON as text, because
 * PostgreSQL's JSON operators fail on `\u0000` and on lone surrogates anywhere in a document.
 */
export function mightMatch(sql: Sql, conditions: Condition[]): Fragment {
  const hasSubstrings = conditions
    .filter(({ substrings }) => substrings.length <= MAX_SUBSTRINGS)
    .map(
      ({ substrings }): Fragment =>
        sql`o.serialized_data::text like any(${substrings.map(patternOf)}::text[])`,
    )
    .reduce((all, one) => sql`${all} and ${one}`, sql`true`);
  return sql`(${hasSubstrings} or (
    o.serialized_data::text like ${String.raw`%\\u00%`} and o.serialized_data::text ~ ${NEEDLESS_ESCAPE}))`;
}

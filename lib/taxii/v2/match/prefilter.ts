import type { Fragment, Sql } from '../../../platform/db.ts';
import type { Condition } from './conditions.ts';

/** With more substrings than this, searching the text for each is slower than parsing it. */
const MOST_CLUES = 20;
const NEEDLESS_ESCAPE = String.raw`\\u00[2-7]`;

/** A `like` pattern for the longest part of the text that JSON writers have no reason to escape. */
function patternOf(clue: string): string {
  const stretches = clue.split(/[^ -~]|["\\/]/);
  const longest = stretches.reduce((best, each) => (each.length > best.length ? each : best));
  return `%${longest.replace(/[%_]/g, '\\$&')}%`;
}

/**
 * A condition on the row `o` that every match meets. It reads the stored JSON as text, because
 * PostgreSQL's JSON operators fail on `\u0000` and on lone surrogates anywhere in a document.
 */
export function mightMatch(sql: Sql, conditions: Condition[]): Fragment {
  const hasClues = conditions
    .filter(({ clues }) => clues.length <= MOST_CLUES)
    .map(({ clues }): Fragment => sql`o.serialized_data::text like any(${clues.map(patternOf)}::text[])`)
    .reduce((all, one) => sql`${all} and ${one}`, sql`true`);
  return sql`(${hasClues} or (
    o.serialized_data::text like ${String.raw`%\\u00%`} and o.serialized_data::text ~ ${NEEDLESS_ESCAPE}))`;
}

import { hiddenFromPlanner } from '../../db/planner.ts';
import type { Fragment, Sql } from '../../platform/db.ts';
import { contains, likeLiteral } from '../operations/lists.ts';
import { readSearchTerm } from '../values/search-term.ts';

/** A spelling that starts with another would find nothing more. */
function spellingsOf(needle: string): string[] {
  const all = [...new Map(readSearchTerm(needle).spellings.map((text) => [text.toLowerCase(), text]))];
  return all
    .filter(([lowered]) => !all.some(([other]) => other !== lowered && lowered.startsWith(other)))
    .map(([, text]) => text);
}

function forAnySpelling(sql: Sql, needle: string, test: (text: string) => Fragment): Fragment {
  return sql`(${sql`or`.join(spellingsOf(needle).map(test))})`;
}

function isLike(sql: Sql, lowered: Fragment, pattern: string): Fragment {
  return sql`${lowered} like ${hiddenFromPlanner(sql, sql`lower(${pattern})`)}`;
}

/** Like `contains`, for columns that may hold a host. */
export function containsAnySpelling(sql: Sql, needle: string, columns: Fragment[]): Fragment {
  return forAnySpelling(sql, needle, (text) => contains(sql, text, columns));
}

/** Like `containsAnySpelling`, and several times quicker, for a table that has a `search_text`. */
export function searchTextHas(sql: Sql, needle: string): Fragment {
  return forAnySpelling(sql, needle, (text) => isLike(sql, sql`search_text`, `%${likeLiteral(text)}%`));
}

/** Like `contains`. To find ASCII it lowers only ASCII, which is several times quicker. */
export function longTextContains(sql: Sql, text: string, column: Fragment): Fragment {
  return /^[ -~]*$/.test(text)
    ? sql`lower(${column} collate "C") like ${`%${likeLiteral(text.toLowerCase())}%`}`
    : isLike(sql, sql`lower(${column})`, `%${likeLiteral(text)}%`);
}

/** Like `longTextContains`, for a column that may hold a host. */
export function longTextHas(sql: Sql, needle: string, column: Fragment): Fragment {
  return forAnySpelling(sql, needle, (text) => longTextContains(sql, text, column));
}

/** Whether a text in lower case starts with the searched one. */
export function startsWith(sql: Sql, needle: string, lowered: Fragment): Fragment {
  return forAnySpelling(sql, needle, (text) => isLike(sql, lowered, `${likeLiteral(text)}%`));
}

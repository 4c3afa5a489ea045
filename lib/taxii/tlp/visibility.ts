import type { Fragment, Sql } from '../../platform/db.ts';
import { UNDEFINED, UNMARKED } from './levels.ts';

// A row's level is in `tlp`, which other programs leave null. Such a row counts as unmarked if its text
// cannot hold a marking, and is otherwise hidden until it gets a level. So unmarked rows are never rewritten.

export function mayBeMarked(row: string): string {
  const text = `${row}serialized_data::text`;
  return `(${text} like '%marking%' or ${text} like '%' || chr(92) || chr(92) || 'u00%' or ${row}id like 'marking-definition%')`;
}

/** The rows that still need a level. Only this exact expression matches their partial index. */
export const UNGRADED = `tlp is null and ${mayBeMarked('')}`;

export function storedLevel(sql: Sql, row: 'o' | 'n'): Fragment {
  return sql.unsafe(
    `coalesce(${row}.tlp, case when ${mayBeMarked(`${row}.`)} then ${UNDEFINED} else ${UNMARKED} end)`,
  ) as Fragment;
}

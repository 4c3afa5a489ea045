import type { Fragment, Sql } from '../../platform/db.ts';
import { UNDEFINED, UNMARKED } from './levels.ts';

// A row's level is in `tlp`. Other programs leave that null: then a row whose text cannot hold a marking
// is unmarked, and any other is hidden until it has been graded. So unmarked rows are never rewritten.

export function mayBeMarked(row: string): string {
  const text = `${row}serialized_data::text`;
  return `(${text} like '%marking%' or ${text} like '%' || chr(92) || chr(92) || 'u00%' or ${row}id like 'marking-definition%')`;
}

/** Only this spelling uses the index of the rows that wait to be graded. */
export const UNGRADED = `tlp is null and ${mayBeMarked('')}`;

export function storedLevel(sql: Sql, row: 'o' | 'n'): Fragment {
  return sql.unsafe(
    `coalesce(${row}.tlp, case when ${mayBeMarked(`${row}.`)} then ${UNDEFINED} else ${UNMARKED} end)`,
  ) as Fragment;
}

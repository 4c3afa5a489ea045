import type { Fragment, Sql } from '../../platform/db.ts';

/** From the most open to the strictest. A level is an index into this list. */
export const TLP_NAMES = ['clear', 'green', 'amber', 'amber+strict', 'red'] as const;
export type TlpName = (typeof TLP_NAMES)[number];

/** Has no TLP marking. As open as `clear`, but `match[tlp]` never selects it. */
export const UNMARKED = -1;
export const RED = TLP_NAMES.indexOf('red');
/** Has a marking that its collection has not defined, which may mean anything. */
export const UNDEFINED = TLP_NAMES.length;

/** Reads `green`, `TLP:AMBER+STRICT` or `white`. In a query string, the plus sign arrives as a space. */
export function tlpNameOf(text: string): TlpName | undefined {
  const name = text
    .trim()
    .toLowerCase()
    .replace(/^tlp[:\s_-]*/, '')
    .replace(/[\s+_-]+/, '+');
  return TLP_NAMES.find((each) => each === (name === 'white' ? 'clear' : name));
}

/** The highest level that a `max_tlp` allows. A stored word that is no level allows the least. */
export function ceilingOf(maxTlp: string | null | undefined): number | undefined {
  return maxTlp === null || maxTlp === undefined
    ? undefined
    : TLP_NAMES.indexOf(tlpNameOf(maxTlp) ?? 'clear');
}

export function describeLevel(level: number): string {
  return `TLP:${TLP_NAMES[Math.max(0, level)]?.toUpperCase()}`;
}

// A row's level is in `tlp`, which other programs leave null. Such a row counts as unmarked if its text
// cannot hold a marking, and is otherwise hidden until it gets a level. So unmarked rows are never rewritten.

export function mayBeMarked(row: string): string {
  const text = `${row}serialized_data::text`;
  return `(${text} like '%marking%' or ${text} like '%' || chr(92) || chr(92) || 'u00%' or ${row}id like 'marking-definition%')`;
}

/** The rows that still need a level. Only this exact expression matches their partial index. */
export const NEEDS_LEVEL = `tlp is null and ${mayBeMarked('')}`;

export function storedLevel(sql: Sql, row: 'o' | 'n'): Fragment {
  return sql.unsafe(
    `coalesce(${row}.tlp, case when ${mayBeMarked(`${row}.`)} then ${UNDEFINED} else ${UNMARKED} end)`,
  ) as Fragment;
}

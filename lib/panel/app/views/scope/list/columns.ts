import type { ScopeList } from '../../../../../tracker/scope/reading/list.ts';

/** With more columns, the text is taken as many values on one line, not as a table. */
const MAX_COLUMNS = 12;

interface ColumnGroup {
  name: string;
  words: string;
  /** Indexes into the list's `entries`. */
  members: number[];
}

/** The columns of each table that has values in several. A value in a sentence belongs to none. */
export function columnGroupsOf({ columns, entries }: ScopeList): ColumnGroup[] {
  const members = new Map<string, number[]>();
  for (const [at, { table, column, inProse }] of entries.entries())
    if (!inProse && !members.get(`${table} ${column}`)?.push(at)) members.set(`${table} ${column}`, [at]);
  const filled = columns.filter(({ table, number }) => members.has(`${table} ${number}`));
  const shown = filled.filter(
    ({ table }, at) => filled[at - 1]?.table === table || filled[at + 1]?.table === table,
  );
  if (shown.length > MAX_COLUMNS) return [];
  return shown.map(({ table, number, heading }) => {
    const own = members.get(`${table} ${number}`) as number[];
    const place = shown[0]?.table === shown.at(-1)?.table ? `${number}` : `${number} from line ${table}`;
    const words = `Column ${place}, ${heading ?? `from ${entries[own[0] as number]?.text}`}`;
    return { name: `column ${place}`, words, members: own };
  });
}

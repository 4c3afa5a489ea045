import { quote, Refusal } from '../../../core/refusal.ts';
import { addressText, parseRange } from '../../values/addresses.ts';
import type { AssetKind } from '../../values/asset-value.ts';
import { MAX_LIST_VALUES } from './limits.ts';
import { readRows } from './rows.ts';
import { type ListTable, readTables, type TableRow } from './tables.ts';
import { readScopeValue } from './value.ts';
import { readWords } from './words.ts';

/** Something in a list that looks like a value. Nothing says whether it is in or out of scope. */
export interface ListEntry {
  line: number;
  /** Counted from 1. Absent where the layout does not tell. */
  column?: number;
  /** The first line of the rows whose columns mean the same as its own. */
  table: number;
  /** What to send to the server. */
  text: string;
  kind?: AssetKind | 'range';
  /** What it stands for, canonical. None if it has a problem. */
  values: string[];
  /** Why it cannot be marked. */
  problem?: string;
  warning?: string;
  /** It shares its cell with words. */
  inProse: boolean;
  inComment?: true;
  /** It is one of two on its line that can be the ends of a range. */
  isPaired?: true;
  /** The other cells of its row, if it is the row's one value. */
  label?: string;
}

/** Text that holds no value. */
export interface Skipped {
  line: number;
  column?: number;
  inComment?: true;
  text: string;
}

export interface ListColumn {
  table: number;
  number: number;
  heading?: string;
}

export interface ScopeList {
  entries: ListEntry[];
  skipped: Skipped[];
  /** Those that hold entries. */
  columns: ListColumn[];
  /** The lines as they were written. */
  lines: string[];
  /** The first line whose bullet differs from the first value's, as when + and - mean in and out. */
  otherBulletAt?: number;
}

export interface ListOptions {
  kind?: AssetKind | undefined;
  /** Reads a line of one word as a host name, not a heading. The caller checks that each exists. */
  wordsAreNames?: boolean;
  /** Two rising addresses on a line are the ends of a range. */
  pairsAreRanges?: boolean;
}

export function readEntry(
  text: string,
  stated?: AssetKind,
): Pick<ListEntry, 'kind' | 'values' | 'problem' | 'warning'> {
  try {
    const read = readScopeValue(text, stated);
    if ('cidrs' in read) return { kind: 'range', values: read.cidrs, warning: read.warning };
    const warning = /^\*\.[^.]+$/.test(read.value)
      ? `${quote(text)} covers a whole top-level domain`
      : undefined;
    return { kind: read.kind, values: [read.value], warning };
  } catch (error) {
    if (error instanceof Refusal) return { values: [], problem: error.message };
    throw error;
  }
}

function unclearList(text: string): Pick<ListEntry, 'values' | 'problem'> {
  const problem = text.includes(',')
    ? `${quote(text)} can be a list of addresses, as in nmap, or an address and a column; put the list in double quotes, or give the columns a heading`
    : `The number after ${quote(text)} may belong to it; write the whole range in one column, or remove the number`;
  return { values: [], problem };
}

/** Such as the columns "Start IP" and "End IP". Whether they are a range is for a person to say. */
function withPair(entries: ListEntry[], { pairsAreRanges }: ListOptions): ListEntry[] {
  const [low, high] = entries;
  if (!low || !high || entries.length > 2 || low.kind !== high.kind || !/^(ip|range)$/.test(low.kind ?? ''))
    return entries;
  const [from, to] = [parseRange(low.values[0] as string), parseRange(high.values.at(-1) as string)];
  const gap = to.first - from.last;
  if (gap < 1n || gap > 2n ** 32n) return entries;
  const text = `${addressText(from.first)}-${addressText(to.last)}`;
  if (pairsAreRanges) return [{ ...low, text, ...readEntry(text), isPaired: true }];
  const warning = gap > 1n ? `If this line means a range, it is ${text}` : undefined;
  return warning
    ? entries.map((entry) => ({ ...entry, warning: entry.warning ?? warning, isPaired: true }))
    : entries;
}

function entriesOf({ line, cells }: TableRow, table: number, options: ListOptions): ListEntry[] {
  const found = cells.flatMap(({ values, rest, column, isUnclear }) =>
    values.map((text): ListEntry => {
      const read = isUnclear ? unclearList(text) : readEntry(text, options.kind);
      return { line, column, table, text, ...read, inProse: rest !== '' };
    }),
  );
  const entries = withPair(found, options);
  const others = cells.flatMap(({ values, rest }) => (values.length === 0 && rest) || []);
  const label = others
    .join(', ')
    .slice(0, 300)
    .replace(/\p{Surrogate}$/u, '');
  return entries.length === 1 && label ? entries.map((entry) => ({ ...entry, label })) : entries;
}

function columnsOf({ heading }: ListTable, entries: ListEntry[]): ListColumn[] {
  const titles = heading && heading.cells.length > 1 ? heading.cells : [];
  const firsts = new Map(entries.toReversed().map((entry) => [entry.column, entry]));
  return [...firsts.values()]
    .flatMap(({ column: number, table }) =>
      number ? { table, number, heading: titles[number - 1]?.rest || undefined } : [],
    )
    .sort((a, b) => a.number - b.number);
}

/** Finds the values in any text or CSV: a plain list, a table or an e-mail. */
export function readScopeList(text: string, options: ListOptions = {}): ScopeList {
  const { rows, lines, comments } = readRows(text);
  const list: ScopeList = { entries: [], skipped: [], columns: [], lines };
  let firstBullet: string | undefined;
  let count = 0;
  function add(entry: ListEntry): void {
    count += entry.values.length || 1;
    if (count > MAX_LIST_VALUES)
      throw new Refusal('invalid', `The list has more than ${MAX_LIST_VALUES} values; give it in parts`);
    list.entries.push(entry);
  }

  for (const table of readTables(rows, options)) {
    const start = list.entries.length;
    for (const { line, cells } of table.heading ? [table.heading, ...table.rows] : table.rows)
      for (const [at, { rest, column = at + 1 }] of cells.entries())
        if (rest) list.skipped.push({ line, column, text: rest });
    for (const row of table.rows) {
      firstBullet ??= row.bullet;
      if (row.bullet !== firstBullet) list.otherBulletAt ??= row.line;
      entriesOf(row, table.rows[0]?.line ?? 0, options).forEach(add);
    }
    list.columns.push(...columnsOf(table, list.entries.slice(start)));
  }
  for (const { line, text: comment } of comments) {
    list.skipped.push({ line, text: comment, inComment: true });
    for (const value of readWords(comment.replace(/^#+/, '')).values)
      add({ line, table: line, text: value, ...readEntry(value), inProse: true, inComment: true });
  }
  list.entries.sort((a, b) => a.line - b.line);
  list.skipped.sort((a, b) => a.line - b.line);
  return list;
}

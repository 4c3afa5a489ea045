import { quote, Refusal } from '../../../http/errors.ts';
import { type AssetKind, tryAssetValue } from '../../assets/values.ts';
import { prefixOfMask } from '../addresses.ts';
import { MAX_LIST_VALUES } from './limits.ts';
import { readRows, unmasked } from './rows.ts';
import { readScopeValue } from './value.ts';
import { readWords, type Words } from './words.ts';

/** Something in a list that looks like a value. Nothing says whether it is in or out of scope. */
export interface Entry {
  line: number;
  /** Counted from 1. */
  column: number;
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
  /** The other cells of its row, if it is the row's one value. */
  label?: string;
}

/** Text that holds no value. */
export interface Skipped {
  line: number;
  /** Absent for a comment. */
  column?: number;
  text: string;
}

export interface Column {
  number: number;
  heading?: string;
}

export interface ScopeList {
  entries: Entry[];
  skipped: Skipped[];
  /** Those that hold entries. */
  columns: Column[];
  /** The lines as they were written. */
  lines: string[];
  /** The first line whose bullet is not that of the first value, as where + and - mark the two sides. */
  otherBulletAt?: number;
}

export interface ListOptions {
  kind?: AssetKind | undefined;
  /** A line of one word is a host's name, and no heading. For a caller that checks each against what exists. */
  wordsAreNames?: boolean;
}

export const ONE_WORD = /^[\p{L}\p{N}_-]+$/u;

export function readEntry(
  text: string,
  stated?: AssetKind,
): Pick<Entry, 'kind' | 'values' | 'problem' | 'warning'> {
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

/** A netmask or prefix length in a column of its own belongs to the address before it. */
function joinMasks(cells: string[]): string[] {
  const joined = [...cells];
  for (const [at, cell] of cells.entries()) {
    const isMask = /^\/\d+$/.test(cell) || (cell.startsWith('255.') && prefixOfMask(cell) !== undefined);
    if (isMask && tryAssetValue(cells[at - 1] ?? '', 'ip'))
      joined.splice(at - 1, 2, `${cells[at - 1]}/${cell.replace('/', '')}`, '');
  }
  return joined;
}

/** Text without separators may still be laid out in columns, with spaces. */
function cellsOf(cells: string[], { kind, wordsAreNames }: ListOptions): Words[] {
  // An app's name can be any text.
  if (kind === 'mobile') return cells.map((cell) => ({ values: cell ? [cell] : [], rest: '' }));
  const [only = ''] = cells;
  if (cells.length > 1 || only.includes('\n')) return joinMasks(cells).map(readWords);
  if (wordsAreNames && ONE_WORD.test(only)) return [{ values: [only], rest: '' }];
  const whole = readWords(only);
  if (!whole.rest) return whole.values.map((value) => ({ values: [value], rest: '' }));
  return joinMasks(only.split(/ {2,}/)).map(readWords);
}

function unclearList(text: string): Pick<Entry, 'values' | 'problem'> {
  const problem = `${quote(text)} can be a list of addresses, as in nmap, or an address and a column; put the list in double quotes, or give the columns a heading`;
  return { values: [], problem };
}

/** Finds the values in any text or CSV: a plain list, a table or an e-mail. */
export function readScopeList(text: string, options: ListOptions = {}): ScopeList {
  const { rows, lines, comments } = readRows(text);
  const list: ScopeList = { entries: [], skipped: [...comments], columns: [], lines };
  const headings = new Map<number, string | undefined>();
  let heading: Words[] = [];
  let firstBullet: string | undefined;
  let count = 0;

  for (const row of rows) {
    const { line, bullet } = row;
    const { cells: texts, unclear } = unmasked(row, heading.length);
    const cells = cellsOf(texts, options);
    const found = cells.flatMap(({ values }) => values).length;
    const others = cells.filter(({ values, rest }) => values.length === 0 && rest);
    if (found === 0 && others.length > 0) heading = cells;
    if (found > 0) firstBullet ??= bullet;
    if (found > 0 && bullet !== firstBullet) list.otherBulletAt ??= line;
    const label =
      found === 1
        ? others
            .map(({ rest }) => rest)
            .join(', ')
            .slice(0, 300)
            .replace(/\p{Surrogate}$/u, '')
        : '';

    for (const [at, { values, rest }] of cells.entries()) {
      const column = at + 1;
      if (rest) list.skipped.push({ line, column, text: rest });
      if (values.length > 0 && !headings.has(column))
        headings.set(column, heading.length > 1 ? heading[at]?.rest || undefined : undefined);
      for (const value of values) {
        const entry = {
          line,
          column,
          text: value,
          ...(unclear.includes(value) ? unclearList(value) : readEntry(value, options.kind)),
          inProse: rest !== '',
        };
        count += entry.values.length || 1;
        if (count > MAX_LIST_VALUES)
          throw new Refusal('invalid', `The list has more than ${MAX_LIST_VALUES} values; give it in parts`);
        list.entries.push(label ? { ...entry, label } : entry);
      }
    }
  }
  list.skipped.sort((a, b) => a.line - b.line);
  list.columns = [...headings]
    .map(([number, title]) => ({ number, heading: title }))
    .sort((a, b) => a.number - b.number);
  return list;
}

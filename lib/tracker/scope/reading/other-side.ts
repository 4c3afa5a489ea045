// Words never decide a marking here. They only stop a list that says the opposite of what was asked.
import { AddressSet } from '../../values/address-set.ts';
import type { ListEntry, ScopeList, Skipped } from './list.ts';

export type Side = 'in_scope' | 'out_of_scope';

const OUT =
  /^out$|\b(out(side)?( of)?( the)? scope|not in( the)? scope|oos|descoped|exclu(de|ded|sions?)|except|off limits|(not|don ?t|never|no)( to)?( be)? (test|scan|touch)(ed|ned|ing|ning)?)\b/;
/** The whole text, so that a passing mention never holds up an exclusion. */
const IN = /^(in|included?|(\w+ )?in scope( \w+)?)$/;
/** A heading over cells that say yes or no. */
const ASKS_IN = /\bscope\b|^(to )?(test|scan)$|^(allowed|approved|authori[sz]ed|included?)$/;
const YES = /^(y|yes|true|x|1|ja|oui|s[ií])$/;
const NO = /^(n|no|false|0|nein|nee|non)$/;

const opposite = (side: Side): Side => (side === 'in_scope' ? 'out_of_scope' : 'in_scope');
const wordsOf = (text = ''): string => (text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).join(' ');

function sideOf(text?: string): Side | undefined {
  const words = wordsOf(text);
  if (OUT.test(words)) return 'out_of_scope';
  return IN.test(words) ? 'in_scope' : undefined;
}

function addressesOf(entries: ListEntry[]): AddressSet {
  return AddressSet.parse(
    entries.flatMap(({ kind, values }) => (/^(ip|range)$/.test(kind ?? '') ? values : [])),
  );
}

/** Above the values. Their column's own heading outranks a title, which may be about several columns. */
function headingFor(other: Side, above: Skipped[], headings: Skipped[], column: number): Skipped | undefined {
  const own = headings.find((heading) => heading.column === column);
  const ownSide = sideOf(own?.text);
  if (ownSide) return ownSide === other ? own : undefined;
  return above.find((title) => !headings.includes(title) && sideOf(title.text) === other);
}

/** In a column such as "In scope?" or "Excluded". Where some rows have a mark, a blank means no. */
function answerFor(
  other: Side,
  heading: Skipped,
  skipped: Skipped[],
  taken: ListEntry[],
): Skipped | undefined {
  const ifYes = sideOf(heading.text) ?? (ASKS_IN.test(wordsOf(heading.text)) ? 'in_scope' : undefined);
  if (!ifYes) return undefined;
  const cells = new Map(
    skipped.flatMap(({ column, line, text }) => (column === heading.column ? [[line, text] as const] : [])),
  );
  const answers = taken.map(({ line }) => ({ line, text: cells.get(line) ?? '' }));
  const hasMarks = answers.some(({ text }) => YES.test(wordsOf(text)));
  const found = answers.find(({ text }) =>
    ifYes === other ? YES.test(wordsOf(text)) : NO.test(wordsOf(text)) || (hasMarks && !text),
  );
  return found && { line: found.line, text: `${heading.text}: ${found.text || '(blank)'}` };
}

/** A comment on a line of its own heads the values below it, or speaks of those that it names. */
function commentFor(other: Side, { skipped, entries }: ScopeList, taken: ListEntry[]): Skipped | undefined {
  const comments = skipped.filter(({ inComment, text }) => inComment && sideOf(text) === other);
  const commentLines = new Set(comments.map(({ line }) => line));
  const addresses = addressesOf(taken);
  const names = new Set(taken.flatMap(({ values }) => values));
  const isNamed = (name: string): boolean =>
    names.has(name) ||
    name.split('.').some((_, at, labels) => names.has(`*.${labels.slice(at + 1).join('.')}`));
  const mentions = entries.filter(({ inComment, line }) => inComment && commentLines.has(line));
  const withValues = new Set(mentions.map(({ line }) => line));
  const aboutTaken = new Set(
    mentions
      .filter((entry) => entry.values.some(isNamed) || addressesOf([entry]).intersect(addresses).size > 0n)
      .map(({ line }) => line),
  );
  const lastLine = taken.at(-1)?.line ?? 0;
  return comments.find(({ line }) => (withValues.has(line) ? aboutTaken.has(line) : line < lastLine));
}

/** The text that says, in English, that some of the `taken` values are not on `side`. */
export function findOtherSide(list: ScopeList, taken: ListEntry[], side: Side): Skipped | undefined {
  const other = opposite(side);
  const { line: firstLine } = list.entries.find(({ inComment }) => !inComment) as ListEntry;
  const { column = 1 } = taken[0] as ListEntry;
  const above = list.skipped.filter(({ line, inComment }) => line < firstLine && !inComment);
  const lastRow = above.filter(({ line }) => line === above.at(-1)?.line);
  const headings = lastRow.length > 1 || lastRow[0]?.column !== 1 ? lastRow : [];
  const takenLines = new Set(taken.map(({ line }) => line));
  const beside = list.skipped.filter(({ line }) => takenLines.has(line));
  const withValues = new Set(list.columns.map(({ number }) => number));
  const questions = headings.filter((heading) => !withValues.has(heading.column ?? column));
  return (
    headingFor(other, above, headings, column) ??
    beside.find(({ text }) => sideOf(text) === other) ??
    questions.map((heading) => answerFor(other, heading, beside, taken)).find(Boolean) ??
    commentFor(other, list, taken)
  );
}

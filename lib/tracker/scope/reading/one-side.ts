import { quote, Refusal } from '../../../core/refusal.ts';
import { AddressSet } from '../../values/address-set.ts';
import {
  type ListColumn,
  type ListEntry,
  type ListOptions,
  readScopeList,
  type ScopeList,
  type Skipped,
} from './list.ts';
import { findOtherSide, type Side } from './other-side.ts';
import { ONE_WORD } from './words.ts';

const SENTENCE = /^(\S+ ){2,}\S*[.!?]$|^(\S+ ){8}/;
/** One word with a digit, such as dc01, is more likely a host than a heading. */
const HOST_LIKE = /^(?!ipv[46]\b)(?=.*\d)[\w:-]*\w$/i;
const KEEP_APART = 'give a list of values alone, one for what is in scope and one for what is out';

export interface SideChoice extends ListOptions {
  /** A column's number or heading. */
  column?: string | undefined;
  /** What the caller calls `column`, for messages. */
  columnOption: string;
  /** How the values will be marked. */
  scope?: Side | 'undecided';
}

interface OneSide {
  values: Pick<ListEntry, 'line' | 'text'>[];
  /** Everything that was not taken, by line. */
  skipped: Pick<Skipped, 'line' | 'text'>[];
}

function atLine(line: number, message: string): Refusal {
  return new Refusal('invalid', `line ${line}: ${message}`);
}

/** `2-3` names two columns that hold the ends of ranges. */
const TWO_COLUMNS = /^(\d+)-\d+$/;

function chosenColumn(
  columns: ListColumn[],
  entries: ListEntry[],
  { column, columnOption }: SideChoice,
): number {
  const wanted = column?.trim().toLowerCase().replace(TWO_COLUMNS, '$1');
  const isChosen = ({ number, heading }: ListColumn): boolean =>
    [String(number), heading?.toLowerCase()].includes(wanted);
  const [number, another] = new Set((column ? columns.filter(isChosen) : columns).map((each) => each.number));
  if (number && !another) return number;
  const distinct = [...new Map(columns.toReversed().map((each) => [each.number, each])).values()].sort(
    (a, b) => a.number - b.number,
  );
  const shown = distinct.slice(0, 10).map(({ number: at, heading }) => {
    const first = entries.find((entry) => entry.column === at) as ListEntry;
    return `${at} (${quote(heading ?? first.text)})`;
  });
  const [low, high] = entries.filter(({ isPaired }) => isPaired);
  const orEnds = high
    ? `, or take two as the ends of ranges with ${columnOption} ${low?.column}-${high.column}`
    : '';
  throw new Refusal(
    'invalid',
    column
      ? `${columnOption} ${quote(column)} names no one column with values; they are in ${shown.join(', ')}`
      : `values stand in more than one column: ${shown.join(', ')}; pick one with ${columnOption}${orEnds}, or put each value on a line of its own`,
  );
}

function refuseProse(lines: string[], line: number): never {
  throw atLine(
    line,
    `${quote(lines[line - 1]?.trim() ?? '')} is prose, which may say what is in or out; ${KEEP_APART}`,
  );
}

/** Headings are allowed above the values. Text further down could start a list of the opposite scope. */
function refuseLooseText(
  { skipped, lines }: ScopeList,
  entries: ListEntry[],
  taken: ListEntry[],
  column: number,
): void {
  const firstLine = (entries[0] as ListEntry).line;
  const withValues = new Set(entries.map(({ line }) => line));
  const takenLines = new Set(taken.map(({ line }) => line));
  for (const { line, text, column: at, inComment } of skipped) {
    const isBesideValue = at !== column && withValues.has(line);
    if (inComment || isBesideValue || !/[\p{L}\p{N}]/u.test(text)) continue;
    if (takenLines.has(line) || SENTENCE.test(text)) refuseProse(lines, line);
    if (line < firstLine && !(at === column && HOST_LIKE.test(text))) continue;
    const hint = ONE_WORD.test(text) ? "; if it is a host's name, give it as a value by itself" : '';
    throw atLine(
      line,
      `${quote(text)} is no value, and may start another part of the list; put # before it, or ${KEEP_APART}${hint}`,
    );
  }
}

/** As in `192.0.2.0/24 # except 192.0.2.1`. */
function isInside(part: ListEntry, whole: ListEntry | undefined): boolean {
  if (whole?.text.startsWith('*.')) return part.values.some((value) => value.endsWith(whole.text.slice(1)));
  if (whole?.kind !== 'range' || (part.kind !== 'ip' && part.kind !== 'range')) return false;
  return AddressSet.parse(part.values).intersect(AddressSet.parse(whole.values)).size > 0n;
}

/** For non-interactive use: the values of a list that is all in scope or all out. Refuses if unsure. */
export function readOneSide(text: string, choice: SideChoice): OneSide {
  const list = readScopeList(text, { ...choice, pairsAreRanges: TWO_COLUMNS.test(choice.column ?? '') });
  const { columns, skipped, lines, otherBulletAt } = list;
  const entries = list.entries.filter(({ inComment }) => !inComment);
  if (entries.length === 0) {
    const word = skipped.find((each) => each.column && ONE_WORD.test(each.text));
    const hint = word ? `; if ${quote(word.text)} is a host's name, give it as a value by itself` : '';
    throw new Refusal('invalid', `it holds no values${hint}`);
  }
  const prose = !choice.column && entries.find(({ inProse, column }) => inProse && column === 1);
  if (prose) refuseProse(lines, prose.line);
  const stray = entries.find((entry) => !entry.column);
  if (stray)
    throw atLine(
      stray.line,
      `it is not clear in which column ${quote(stray.text)} stands; save the table as CSV`,
    );
  const column = chosenColumn(columns, entries, choice);
  const taken = entries.filter((entry) => entry.column === column);
  const byLine = new Map(taken.map((entry) => [entry.line, entry]));
  for (const { line, inProse, problem } of taken) {
    if (inProse) refuseProse(lines, line);
    if (problem) throw atLine(line, problem);
  }
  const exception = list.entries.find((entry) => entry.inComment && isInside(entry, byLine.get(entry.line)));
  if (exception) refuseProse(lines, exception.line);
  refuseLooseText(list, entries, taken, column);
  if (otherBulletAt)
    throw atLine(
      otherBulletAt,
      `it starts with another sign than the lines above, which may mean in or out; ${KEEP_APART}`,
    );
  const other = choice.scope && choice.scope !== 'undecided' && findOtherSide(list, taken, choice.scope);
  if (other)
    throw atLine(
      other.line,
      `${quote(other.text)} may mean ${choice.scope === 'in_scope' ? 'out of' : 'in'} scope; ${KEEP_APART}, or paste this one in the panel`,
    );
  const left = [...skipped, ...entries.filter((entry) => entry.column !== column)];
  const placed = ({ line, text }: Skipped): Skipped => ({ line, text });
  return { values: taken.map(placed), skipped: left.map(placed).sort((a, b) => a.line - b.line) };
}

/** Refuses a sentence that was given word by word, since each word would pass for a host's name. */
export function refuseSentence(values: string[]): void {
  const isWord = (value = ''): boolean => /^(?!localhost$)\p{L}+[.,:]?$/iu.test(value);
  if (values.every(isWord)) return;
  const word = values.find(
    (value, at) => isWord(value) && (isWord(values[at + 1]) || (at > 0 && at < values.length - 1)),
  );
  if (word)
    throw new Refusal(
      'invalid',
      `${quote(word)} reads as part of a sentence; if it is a host's name, give it by itself`,
    );
}

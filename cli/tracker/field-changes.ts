import { diffArrays } from 'diff';
import type { FieldChange } from '../../lib/tracker/findings/history/schemas.ts';
import { indented } from './listing.ts';

/** A longer value is easier to compare on a line of its own. */
const MAX_INLINE_LENGTH = 40;
const CONTEXT_LINES = 2;
/** Two long texts with little in common take long to compare, and are shown as replaced. */
const MAX_CHANGED_LINES = 2000;

type Line = [mark: ' ' | '-' | '+', text: string];

function marked(mark: Line[0], texts: string[]): Line[] {
  return texts.map((text) => [mark, text]);
}

function compare(before: string[], after: string[]): Line[] {
  const runs = diffArrays(before, after, { maxEditLength: MAX_CHANGED_LINES });
  if (!runs) return [...marked('-', before), ...marked('+', after)];
  return runs.flatMap(({ added, removed, value }) => marked(added ? '+' : removed ? '-' : ' ', value));
}

/** The removed and added lines, with a few lines of context. `...` stands for other unchanged lines. */
function diffLines(before: string[], after: string[]): string[] {
  const lines = compare(before, after);
  const shown = lines.map((_, at) =>
    lines.slice(Math.max(0, at - CONTEXT_LINES), at + CONTEXT_LINES + 1).some(([mark]) => mark !== ' '),
  );
  return lines.flatMap(([mark, text], at) => {
    if (shown[at]) return `${mark} ${text}`;
    return at === 0 || shown[at - 1] ? '...' : [];
  });
}

function valueLines(value: unknown): string[] {
  const text = Array.isArray(value) ? value.join('\n') : String(value ?? '');
  return text ? text.split(/\r?\n/) : [];
}

export function describeChange({ field, before, after }: FieldChange): string[] {
  const [old, now] = [valueLines(before), valueLines(after)];
  if (old.join('\n') === now.join('\n')) return [`${field}: no difference`];
  const isShort = ([first = '', second]: string[]): boolean =>
    second === undefined && first.length <= MAX_INLINE_LENGTH;
  if (isShort(old) && isShort(now)) return [`${field}: ${old[0] ?? '(empty)'} -> ${now[0] ?? '(empty)'}`];
  return [`${field}:`, ...indented(diffLines(old, now))];
}

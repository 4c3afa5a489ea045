import type { FieldChange } from '../../lib/tracker/findings/history/schemas.ts';
import { diffLines } from '../terminal/diff.ts';
import { indented } from './listing.ts';

/** A longer value is easier to compare on a line of its own. */
const MAX_INLINE_LENGTH = 40;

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

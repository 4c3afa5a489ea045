import { type ListEntry, readEntry } from '../../../../../tracker/scope/reading/list.ts';

export const SIDES = [
  ['in_scope', 'In'],
  ['out_of_scope', 'Out'],
  ['left', 'Leave'],
] as const;
export type Side = (typeof SIDES)[number][0];

export interface ValueDecision {
  side?: Side;
  /** It was chosen for this value alone, and not for a group. */
  isOwn?: boolean;
  /** Typed in place of a value that has a problem. */
  correction?: string;
}

/** By `keyOf`, so that a saved choice never applies to another value after the text is edited. */
export type Choices = Record<string, ValueDecision>;

export interface Value extends ListEntry, ValueDecision {
  key: string;
}

function keyOf({ line, column, text }: ListEntry): string {
  return `${line}:${column}:${text}`;
}

export function withChoice(entry: ListEntry, choices: Choices): Value {
  const key = keyOf(entry);
  const choice = choices[key];
  const text = choice?.correction;
  const corrected = text !== undefined && { text, problem: undefined, ...readEntry(text) };
  return { ...entry, ...corrected, ...choice, key };
}

export function chooseOne(choices: Choices, { key, correction }: Value, side: Side): Choices {
  return { ...choices, [key]: { side, correction, isOwn: true } };
}

/** Skips values that have a problem, and those that were set to Out individually. */
export function chooseAll(choices: Choices, values: Value[], side: Side): Choices {
  const next = { ...choices };
  for (const value of values) {
    const isSkipped = (value.isOwn && value.side === 'out_of_scope') || (value.problem && side !== 'left');
    if (!isSkipped) next[value.key] = { side, correction: value.correction };
  }
  return next;
}

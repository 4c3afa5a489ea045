import { type Entry, readEntry } from '../../../../../tracker/scope/reading/list.ts';

export const SIDES = [
  ['in_scope', 'In'],
  ['out_of_scope', 'Out'],
  ['left', 'Leave'],
] as const;
export type Side = (typeof SIDES)[number][0];

export interface Choice {
  side?: Side;
  /** It was chosen for this value alone, and not for a group. */
  isOwn?: boolean;
  /** Typed in place of a value that has a problem. */
  correction?: string;
}

/** By `keyOf`, so that a draft's choice can never land on another value. */
export type Choices = Record<string, Choice>;

export interface Value extends Entry, Choice {
  key: string;
}

function keyOf({ line, column, text }: Entry): string {
  return `${line}:${column}:${text}`;
}

export function withChoice(entry: Entry, choices: Choices): Value {
  const key = keyOf(entry);
  const choice = choices[key];
  const text = choice?.correction;
  const corrected = text !== undefined && { text, problem: undefined, ...readEntry(text) };
  return { ...entry, ...corrected, ...choice, key };
}

export function chooseOne(choices: Choices, { key, correction }: Value, side: Side): Choices {
  return { ...choices, [key]: { side, correction, isOwn: true } };
}

/** It leaves alone what cannot be marked, and an exclusion that was chosen by itself. */
export function chooseAll(choices: Choices, values: Value[], side: Side): Choices {
  const next = { ...choices };
  for (const value of values) {
    const isHeld = (value.isOwn && value.side === 'out_of_scope') || (value.problem && side !== 'left');
    if (!isHeld) next[value.key] = { side, correction: value.correction };
  }
  return next;
}

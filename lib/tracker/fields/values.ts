// A record's values, apart from their definitions. The panel and the programs use these too.
import type { FieldValues } from '../operations/fields.ts';
import type { GivenValues } from './schemas.ts';

const PREFIX = 'fields.';

/** A number as text. Its group is the digits before any exponent. */
export const NUMBER: RegExp = /^[+-]?(\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d{1,3})?$/i;

/** What a custom field is called beside the others: in a refusal, a conflict, a history and a template. */
export type FieldPath = `fields.${string}`;

export function pathOf(name: string): FieldPath {
  return `${PREFIX}${name}`;
}

export function nameIn(path: string): string | undefined {
  return path.startsWith(PREFIX) ? path.slice(PREFIX.length) : undefined;
}

/** Each of these fields under its path. One that is not set is null. */
export function byPath<Value>(
  values: Record<string, Value>,
  names = Object.keys(values),
): Record<string, Value | null> {
  return Object.fromEntries(names.map((name) => [pathOf(name), values[name] ?? null]));
}

/** Gives the same object if nothing differs, which is how a revision tells. */
export function withChanges(values: FieldValues, changes: GivenValues = {}): FieldValues {
  if (Object.entries(changes).every(([name, value]) => value === (values[name] ?? null))) return values;
  const kept = Object.entries({ ...values, ...changes }).filter(([, value]) => value !== null);
  return Object.fromEntries(kept) as FieldValues;
}

/** A text that `change` leaves empty is cleared. */
export function withTexts(
  values: FieldValues,
  change: (text: string, name: string) => string | null,
): FieldValues {
  const changed = Object.entries(values).map(([name, value]) => {
    if (typeof value !== 'string') return [name, value];
    const text = change(value, name);
    return [name, text?.trim() ? text : null];
  });
  return withChanges(values, Object.fromEntries(changed));
}

export function namesThatDiffer(before: FieldValues, after: FieldValues): string[] {
  return Object.keys({ ...before, ...after }).filter((name) => before[name] !== after[name]);
}

export function changesBetween(
  before: FieldValues,
  after: GivenValues,
  names: string[],
): { field: string; before: unknown; after: unknown }[] {
  return names.map((name) => ({
    field: pathOf(name),
    before: before[name] ?? null,
    after: after[name] ?? null,
  }));
}

import { toInstant } from '../../../formats/text/timestamp.ts';
import { STIX_ID, TIMESTAMP_RULE, withPlusSign } from '../value-syntax.ts';
import { LIST_FIELDS, NESTED_FIELDS, TEXT_FIELDS, TIME_COMPARISONS } from './fields.ts';
import { OBSERVABLE_RULE, readObservable } from './observable.ts';

type Properties = Record<string, unknown>;

/** What one match field asks of an object. */
export interface Condition {
  holdsFor(object: Properties): boolean;
  /** Every matching object's JSON contains one of these, which lets the database skip the others. */
  substrings: string[];
  /** Every matching row has one of these keys in the index of values. */
  keys?: number[];
}

/** How a field's parameter is read: undefined when the text breaks the rule. */
interface FieldSyntax {
  rule: string;
  read(text: string): Condition | undefined;
}

function elementsOf(list: unknown): unknown[] {
  return Array.isArray(list) ? list : [];
}

function memberOfEach(list: unknown, name: string): unknown[] {
  return elementsOf(list).map((element) => (element as Properties | null)?.[name]);
}

/** Without recursion, which a deeply nested object would overflow. */
function* propertiesAtAnyDepth(object: Properties): Generator<[string, unknown]> {
  const pending: object[] = [object];
  for (let parent = pending.pop(); parent; parent = pending.pop()) {
    for (const property of Object.entries(parent)) {
      yield property;
      if (typeof property[1] === 'object' && property[1] !== null) pending.push(property[1]);
    }
  }
}

function* referencesOf(object: Properties): Generator<unknown> {
  for (const [name, value] of propertiesAtAnyDepth(object)) {
    if (name.endsWith('_ref')) yield value;
    if (name.endsWith('_refs')) yield* elementsOf(value);
  }
}

function* textsOf(object: Properties, field: string): Generator<unknown> {
  if (LIST_FIELDS.includes(field)) yield* elementsOf(object[field]);
  if (TEXT_FIELDS.includes(field)) yield object[field];
  // STIX has this property only in the values of a registry key.
  if (field === 'data_type') yield* memberOfEach(object.values, field);
  if (!NESTED_FIELDS.includes(field)) return;
  for (const [name, value] of propertiesAtAnyDepth(object)) if (name === field) yield value;
}

function anyOf(wanted: string[], valuesOf: (object: Properties) => Iterable<unknown>): Condition {
  const choices = new Set<unknown>(wanted);
  return {
    substrings: wanted,
    holdsFor: (object) => [...valuesOf(object)].some((value) => choices.has(value)),
  };
}

/** An instant that sorts as text and keeps the digits beyond a microsecond. */
function exactInstant(text: unknown): string | undefined {
  if (typeof text !== 'string') return undefined;
  const instant = toInstant(text);
  return instant && instant.slice(0, -1) + (/\.\d{6}(\d*[1-9])/.exec(text)?.[1] ?? '');
}

function comparison<Value extends number | string>(
  field: string,
  bounds: Value[],
  comparable: (stored: unknown) => Value | undefined,
): Condition {
  const [property = '', side] = field.split('-');
  const passes = (value: Value, bound: Value): boolean =>
    value === bound || (side === 'gte' && value > bound) || (side === 'lte' && value < bound);
  return {
    substrings: [property],
    holdsFor(object) {
      const value = comparable(object[property]);
      return value !== undefined && bounds.some((bound) => passes(value, bound));
    },
  };
}

function listOf<Value>(
  rule: string,
  parse: (part: string) => Value | undefined,
  conditionOf: (values: Value[]) => Condition,
): FieldSyntax {
  return {
    rule,
    read(text) {
      const values = text.split(',').map((part) => parse(part.trim()));
      return values.every((value) => value !== undefined) ? conditionOf(values) : undefined;
    },
  };
}

export function syntaxOf(field: string): FieldSyntax {
  if ([TEXT_FIELDS, LIST_FIELDS, NESTED_FIELDS].some((group) => group.includes(field))) {
    return {
      rule: 'one or more values, separated by commas',
      read(text) {
        const parts = text.split(',').flatMap((part) => part.trim() || []);
        // A comma may be a separator or part of a name, so the whole text is matched as well.
        const wanted = [...new Set([text, ...parts])];
        return parts.length > 0 ? anyOf(wanted, (object) => textsOf(object, field)) : undefined;
      },
    };
  }
  if (field === 'observable') return { rule: OBSERVABLE_RULE, read: readObservable };
  if (field === 'relationships-all') {
    return listOf(
      'STIX ids, separated by commas',
      (part) => (STIX_ID.test(part) ? part : undefined),
      (ids) => anyOf(ids, referencesOf),
    );
  }
  if (field === 'revoked') {
    return listOf(
      'true or false',
      (part) => (part === 'true' || part === 'false' ? part === 'true' : undefined),
      (wanted) => ({
        substrings: [wanted.includes(false) ? '' : field],
        holdsFor: ({ revoked }) => wanted.some((value) => value === (revoked ?? false)),
      }),
    );
  }
  if (TIME_COMPARISONS.includes(field)) {
    return listOf(
      TIMESTAMP_RULE,
      (part) => exactInstant(withPlusSign(part)),
      (bounds) => comparison(field, bounds, exactInstant),
    );
  }
  return listOf(
    'a whole number of at most 15 digits',
    (part) => (/^-?\d{1,15}$/.test(part) ? Number(part) : undefined),
    (bounds) => comparison(field, bounds, (stored) => (typeof stored === 'number' ? stored : undefined)),
  );
}

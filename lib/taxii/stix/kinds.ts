import { quote } from '../../core/refusal.ts';
import { isJsonObject, type JsonObject } from '../../formats/json/object.ts';
import { toInstant } from '../../formats/text/timestamp.ts';

/**
 * Gives what is wrong with a value, as the words after its property's name: ` must be text` or
 * `[0].url must be text`. Observables inside observed data are `embedded`, and refer to each other by key.
 */
export type Kind = (value: unknown, embedded: boolean) => string | undefined;

/** Each key lists the properties of one kind, with blanks between them. */
export type PropertyKinds = Record<string, Kind>;

export const MAX_TIMESTAMP_LENGTH = 64;

const TIMESTAMP = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?Z$/;
/** Nearly every timestamp fits this, and then needs no check of the date. */
const SURELY_VALID =
  /^[12]\d{3}-(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])T(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d{1,9})?Z$/;
/** Spelled out digit by digit, which runs faster than counted repeats. */
const ID_ENDING = new RegExp('--xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx'.replaceAll('x', '[0-9a-fA-F]'), 'y');
const ID_ENDING_LENGTH = 38;
const DICTIONARY_KEY = /^[\w-]{1,250}$/;
const HEX = /^[\da-f]+$/i;

export function words(text = ''): string[] {
  return text.match(/\S+/g) ?? [];
}

/** Some producers write null for a property that they have no value for. */
export function isAbsent(value: unknown): value is null | undefined {
  return value === undefined || value === null;
}

export function mustBe(rule: string, value: unknown): string {
  if (typeof value === 'string') return ` must be ${rule}, not ${quote(value)}`;
  return ` must be ${rule}${typeof value === 'number' ? `, not ${value}` : ''}`;
}

function textThat(rule: string, fits: (value: string) => boolean): Kind {
  return (value) => (typeof value === 'string' && fits(value) ? undefined : mustBe(rule, value));
}

function range(min: number, max: number): string {
  if (max < Infinity) return ` from ${min} to ${max}`;
  return min > -Infinity ? ` of at least ${min}` : '';
}

export function number(min = -Infinity, max = Infinity): Kind {
  return (value) =>
    typeof value === 'number' && value >= min && value <= max
      ? undefined
      : mustBe(`a number${range(min, max)}`, value);
}

export function integer(min = -Infinity, max = Infinity): Kind {
  return (value) =>
    typeof value === 'number' && Number.isInteger(value) && value >= min && value <= max
      ? undefined
      : mustBe(`a whole number${range(min, max)}`, value);
}

export const anything: Kind = () => undefined;
export const text: Kind = (value) => (typeof value === 'string' ? undefined : mustBe('text', value));
export const boolean: Kind = (value) =>
  typeof value === 'boolean' ? undefined : mustBe('true or false', value);
export const hex = textThat(
  'pairs of hexadecimal digits',
  (value) => value.length % 2 === 0 && HEX.test(value),
);

export const base64 = textThat('base64 with its padding', (value) => {
  const joined = value.replace(/\s/g, '');
  return joined.length % 4 === 0 && /^[A-Za-z\d+/]*={0,2}$/.test(joined);
});

export const timestamp: Kind = (value) =>
  typeof value === 'string' &&
  (SURELY_VALID.test(value) ||
    (value.length <= MAX_TIMESTAMP_LENGTH && TIMESTAMP.test(value) && toInstant(value)))
    ? undefined
    : mustBe('a real timestamp in UTC with T and Z, such as 2024-01-02T03:04:05.000Z', value);

/** For a closed vocabulary. Open vocabularies are plain text. */
export function enumeration(choices: string): Kind {
  const allowed = words(choices);
  return textThat(`one of ${allowed.join(', ')}`, (value) => allowed.includes(value));
}

function endsInUuid(id: string): boolean {
  ID_ENDING.lastIndex = id.length - ID_ENDING_LENGTH;
  return id.length > ID_ENDING_LENGTH && ID_ENDING.test(id);
}

export function isIdOf(type: string, id: string): boolean {
  return id.length === type.length + ID_ENDING_LENGTH && id.startsWith(type) && endsInUuid(id);
}

/** The id of an object of one of these types, or of any. */
export function reference(targets?: string): Kind {
  const types = words(targets);
  const rule = `a STIX id (${types.join(' or ') || 'type'}--UUID)`;
  return (value, embedded) => {
    if (typeof value !== 'string') return mustBe(embedded ? 'text' : rule, value);
    if (embedded || (types.length === 0 && endsInUuid(value))) return undefined;
    for (const type of types) if (isIdOf(type, value)) return undefined;
    return mustBe(rule, value);
  };
}

export function listOf(kind: Kind): Kind {
  return (value, embedded) => {
    if (!Array.isArray(value)) return mustBe('a list', value);
    for (let index = 0; index < value.length; index++) {
      const problem = kind(value[index], embedded);
      if (problem) return `[${index}]${problem}`;
    }
    return undefined;
  };
}

export const texts = listOf(text);

export function references(targets?: string): Kind {
  return listOf(reference(targets));
}

/** An object with keys that the sender chooses. */
export function mapOf(kindAt: (key: string) => Kind): Kind {
  return (value, embedded) => {
    if (!isJsonObject(value)) return mustBe('an object', value);
    for (const key in value) {
      if (!DICTIONARY_KEY.test(key))
        return ` has the key ${quote(key)}, which must be up to 250 letters, digits, hyphens and underscores`;
      const problem = kindAt(key)(value[key], embedded);
      if (problem) return `.${key}${problem}`;
    }
    return undefined;
  };
}

export function dictionaryOf(kindAt: (key: string) => Kind): Kind {
  const map = mapOf(kindAt);
  return (value, embedded) =>
    map(value, embedded) ?? (Object.keys(value as JsonObject).length > 0 ? undefined : ' must not be empty');
}

export const dictionary = dictionaryOf(() => anything);

const digest = (digits: number): Kind =>
  textThat(`${digits} hexadecimal digits`, (value) => value.length === digits && HEX.test(value));

const digests = byName({
  MD5: digest(32),
  'SHA1 RIPEMD160': digest(40),
  'SHA224 SHA3224': digest(56),
  'SHA256 SHA3256': digest(64),
  'SHA384 SHA3384': digest(96),
  'SHA512 SHA3512 WHIRLPOOL': digest(128),
});

export const hashes = dictionaryOf((name) => digests.get(name.replaceAll('-', '').toUpperCase()) ?? text);

export function byName(properties: PropertyKinds): Map<string, Kind> {
  return new Map(
    Object.entries(properties).flatMap(([names, kind]) => words(names).map((name) => [name, kind] as const)),
  );
}

/** Walks the object's keys, which are far fewer than the table's. */
export function propertyProblem(
  object: JsonObject,
  kinds: ReadonlyMap<string, Kind>,
  embedded: boolean,
): string | undefined {
  for (const name in object) {
    const value = object[name];
    const problem = value === null ? undefined : kinds.get(name)?.(value, embedded);
    if (problem) return name + problem;
  }
  return undefined;
}

/** An object with keys that the standard defines. Other keys are custom, and may hold anything. */
export function structure(properties: PropertyKinds): Kind {
  const kinds = byName(properties);
  return (value, embedded) => {
    if (!isJsonObject(value)) return mustBe('an object', value);
    const problem = propertyProblem(value, kinds, embedded);
    return problem && `.${problem}`;
  };
}

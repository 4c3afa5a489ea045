import { quote } from '../../http/errors.ts';
import { toInstant } from '../../text/timestamp.ts';
import { findCustomContent } from './custom-content.ts';
import { parsePattern } from './pattern.ts';
import { PatternError } from './pattern-tokens.ts';
import {
  isJsonObject,
  type JsonObject,
  type Kind,
  type StandardType,
  standardTypes,
} from './standard-types.ts';

// The widths of OpenTAXII's columns. The id of the longest type has 88 characters.
const MAX_ID_LENGTH = 100;
const MAX_TYPE_LENGTH = 50;
const MAX_TIMESTAMP_LENGTH = 64;

/** The version of an object with neither `modified` nor `created`. */
export const NO_VERSION = '1970-01-01T00:00:00.000000Z';

const TYPE = /^[a-z0-9][a-z0-9-]*$/;
const ID_ENDING = /^--[\da-f]{8}-[\da-f]{4}-[\da-f]{4}-[\da-f]{4}-[\da-f]{12}$/i;
const ID_ENDING_LENGTH = 38;

export interface ValidationOptions {
  allowCustomProperties: boolean;
}

export interface ObjectIdentity {
  id: string;
  type: string;
  specVersion: '2.0' | '2.1';
  /** The object has no `spec_version` of its own. */
  specVersionImplied: boolean;
  /** The instant of `modified`, else of `created`, else 1970-01-01. */
  version: string;
  /** The version as the object spells it. */
  versionText: string;
}

const kinds: Record<Kind, { name: string; fits(value: unknown): boolean }> = {
  text: { name: 'text', fits: (value) => typeof value === 'string' },
  number: { name: 'a number', fits: (value) => typeof value === 'number' },
  list: { name: 'a list', fits: Array.isArray },
  object: { name: 'an object', fits: isJsonObject },
  identifier: {
    name: 'a STIX id (type--UUID)',
    fits: (value) =>
      typeof value === 'string' &&
      value.length > ID_ENDING_LENGTH &&
      ID_ENDING.test(value.slice(-ID_ENDING_LENGTH)),
  },
};

/** Some producers write null for a property that they have no value for. */
function isAbsent(value: unknown): value is null | undefined {
  return value === undefined || value === null;
}

function mustBe(property: string, rule: string, value: unknown): string {
  if (isAbsent(value)) return `${property} is required`;
  return `${property} must be ${rule}${typeof value === 'string' ? `, not ${quote(value)}` : ''}`;
}

function isTimestamp(value: unknown): value is string {
  return typeof value === 'string' && value.length <= MAX_TIMESTAMP_LENGTH && toInstant(value) !== undefined;
}

function timestampProblem(object: JsonObject, property: string): string | undefined {
  const value = object[property];
  if (isAbsent(value) || isTimestamp(value)) return undefined;
  return mustBe(property, 'a real timestamp such as 2024-01-02T03:04:05.000Z', value);
}

function kindProblem(object: JsonObject, property: string, kind: Kind): string | undefined {
  return kinds[kind].fits(object[property])
    ? undefined
    : mustBe(property, kinds[kind].name, object[property]);
}

function tableProblem(object: JsonObject, { required, anyOf, timestamps }: StandardType): string | undefined {
  let problem: string | undefined;
  for (const [property, kind] of required) problem ??= kindProblem(object, property, kind);
  if (anyOf.length > 0 && !anyOf.some(([property, kind]) => kinds[kind].fits(object[property]))) {
    const given = anyOf.find(([property]) => !isAbsent(object[property]));
    problem ??= given
      ? kindProblem(object, ...given)
      : `one of ${anyOf.map(([property]) => property).join(', ')} is required`;
  }
  for (const property of timestamps) problem ??= timestampProblem(object, property);
  return problem;
}

function patternProblem(indicator: JsonObject, specVersion: string): string | undefined {
  const language = indicator.pattern_type ?? (specVersion === '2.0' ? 'stix' : undefined);
  if (typeof language !== 'string') return mustBe('pattern_type', 'text', language);
  if (language.toLowerCase() !== 'stix') return undefined;
  try {
    parsePattern(indicator.pattern as string);
    return undefined;
  } catch (error) {
    if (error instanceof PatternError) return `pattern is not a valid STIX pattern: ${error.message}`;
    throw error;
  }
}

function contentProblem(object: JsonObject, type: string, specVersion: string): string | undefined {
  const standard = standardTypes.get(type);
  const problem = standard && tableProblem(object, standard);
  if (problem) return problem;
  if (type === 'indicator') return patternProblem(object, specVersion);
  // A single sample may be nameless; a family may not.
  if (type === 'malware' && object.is_family !== false) return kindProblem(object, 'name', 'text');
  return undefined;
}

/** Only STIX 2.1 has observables as objects of their own. A custom one is known by its lack of `created`. */
function impliedSpecVersion(object: JsonObject, type: string): '2.0' | '2.1' {
  return (standardTypes.get(type)?.observable ?? isAbsent(object.created)) ? '2.1' : '2.0';
}

/** What identifies a valid object, or the first rule that an invalid one breaks. */
export function checkObject(object: unknown, options: ValidationOptions): ObjectIdentity | string {
  if (!isJsonObject(object)) return 'it is not a JSON object';
  const { id, type } = object;
  if (typeof type !== 'string' || type.length > MAX_TYPE_LENGTH || !TYPE.test(type))
    return mustBe('type', `up to ${MAX_TYPE_LENGTH} lower-case letters, digits and hyphens`, type);
  if (type === 'bundle') return 'type is "bundle"; send the bundle itself as the body, not inside another';
  if (typeof id !== 'string' || !id.startsWith(type) || !ID_ENDING.test(id.slice(type.length)))
    return mustBe('id', `"${type}--" and a UUID`, id);

  const specVersionImplied = object.spec_version === undefined;
  const specVersion = specVersionImplied ? impliedSpecVersion(object, type) : object.spec_version;
  if (specVersion !== '2.1' && specVersion !== '2.0')
    return mustBe('spec_version', 'the text "2.1" or "2.0"', specVersion ?? false);

  const problem =
    timestampProblem(object, 'created') ??
    timestampProblem(object, 'modified') ??
    contentProblem(object, type, specVersion);
  if (problem) return problem;

  const custom = options.allowCustomProperties ? undefined : findCustomContent(object, type, specVersion);
  if (custom) return `${custom} is custom, and allow_custom_properties is false`;
  const versionText = (object.modified ?? object.created ?? NO_VERSION) as string;
  return {
    id,
    type,
    specVersion,
    specVersionImplied,
    version: toInstant(versionText) as string,
    versionText,
  };
}

function storable(value: unknown, maxLength: number): string | undefined {
  return typeof value === 'string'
    ? value.slice(0, maxLength).replace(/[\0\p{Surrogate}]/gu, '\ufffd')
    : undefined;
}

/** The id and version by which a sender would know an object that was refused. */
export function describeInvalid(object: unknown): { id: string; versionText: string } {
  const { id, modified, created } = isJsonObject(object) ? object : ({} as JsonObject);
  return {
    id: storable(id, MAX_ID_LENGTH) ?? '',
    versionText: storable(modified ?? created, MAX_TIMESTAMP_LENGTH) ?? NO_VERSION,
  };
}

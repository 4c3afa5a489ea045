import { isJsonObject, type JsonObject } from '../../formats/json/object.ts';
import { toInstant } from '../../formats/text/timestamp.ts';
import { parsePattern } from '../patterns/parse.ts';
import { PatternError } from '../patterns/tokens.ts';
import { findCustomContent } from './custom-content.ts';
import { isAbsent, isIdOf, MAX_TIMESTAMP_LENGTH, mustBe, propertyProblem } from './kinds.ts';
import { commonKinds, type Period, type StandardType, standardTypes } from './standard-types.ts';

// The widths of OpenTAXII's columns. The id of the longest type has 88 characters.
const MAX_ID_LENGTH = 100;
const MAX_TYPE_LENGTH = 50;

/** The version of an object with neither `modified` nor `created`. */
export const NO_VERSION = '1970-01-01T00:00:00.000000Z';

const TYPE = /^[a-z0-9][a-z0-9-]*$/;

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

function ruleProblem(property: string, rule: string, value: unknown): string {
  return isAbsent(value) ? `${property} is required` : property + mustBe(rule, value);
}

function periodProblem(object: JsonObject, { start, end, mayBeEmpty }: Period): string | undefined {
  const [from, until] = [object[start], object[end]];
  if (typeof from !== 'string' || typeof until !== 'string') return undefined;
  // Timestamps of one precision sort as text.
  const [first, last] =
    from.length === until.length ? [from, until] : [toInstant(from) ?? '', toInstant(until) ?? ''];
  if (first < last || (mayBeEmpty && first === last)) return undefined;
  return `${end} must be ${mayBeEmpty ? 'no earlier' : 'later'} than ${start}`;
}

function tableProblem(object: JsonObject, { required, anyOf, period }: StandardType): string | undefined {
  for (const property of required) if (isAbsent(object[property])) return `${property} is required`;
  if (anyOf.length > 0 && anyOf.every((property) => isAbsent(object[property])))
    return `one of ${anyOf.join(', ')} is required`;
  return period && periodProblem(object, period);
}

function patternProblem(indicator: JsonObject, specVersion: string): string | undefined {
  const language = indicator.pattern_type ?? (specVersion === '2.0' ? 'stix' : undefined);
  if (typeof language !== 'string') return ruleProblem('pattern_type', 'text', language);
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
  const problem =
    propertyProblem(object, standard?.kinds ?? commonKinds, false) ??
    (standard && tableProblem(object, standard));
  if (problem) return problem;
  if (type === 'indicator') return patternProblem(object, specVersion);
  // A single sample may be nameless; a family may not.
  if (type === 'malware' && object.is_family !== false && isAbsent(object.name)) return 'name is required';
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
    return ruleProblem('type', `up to ${MAX_TYPE_LENGTH} lower-case letters, digits and hyphens`, type);
  if (type === 'bundle') return 'type is "bundle"; send the bundle itself as the body, not inside another';
  if (typeof id !== 'string' || !isIdOf(type, id)) return ruleProblem('id', `"${type}--" and a UUID`, id);

  const specVersionImplied = object.spec_version === undefined;
  const specVersion = specVersionImplied ? impliedSpecVersion(object, type) : object.spec_version;
  if (specVersion !== '2.1' && specVersion !== '2.0')
    return ruleProblem('spec_version', 'the text "2.1" or "2.0"', specVersion ?? false);

  const problem = contentProblem(object, type, specVersion);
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

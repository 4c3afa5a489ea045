import type { JsonObject } from '../../formats/json/object.ts';
import { toInstant } from '../../formats/text/timestamp.ts';
import { keyOf } from './keys.ts';
import { type NamedValue, readIndicator, VALUE_TYPES, valuesNamedBy } from './named.ts';

/** The rows whose values have not been read. Only this exact expression matches their partial index. */
export const NEEDS_VALUES = `value_keys is null and type in ('${VALUE_TYPES.join("', '")}')`;

export const VALUE_COLUMNS = 'value_keys, blockable, valid_from, valid_until, unreadable';

const BLOCKABLE_KINDS = ['ip', 'domain', 'url', 'sha256'];

/** STIX 2.0 has the indicator's types in `labels`. */
export function isBenign({ indicator_types, labels }: JsonObject): boolean {
  return [indicator_types, labels].flat().some((word) => typeof word === 'string' && /^benign$/i.test(word));
}

function isBlockable({ kind, alone }: NamedValue): boolean {
  return alone && BLOCKABLE_KINDS.includes(kind);
}

/** A bound that is absent or unreadable does not limit. */
function instantOf(bound: unknown): string {
  return (typeof bound === 'string' && toInstant(bound)) || '';
}

/**
 * What is stored about an object's values, in the order of `VALUE_COLUMNS` and separated by tabs. It is one
 * text because a large post holds one for each object. Empty for a type that names none.
 */
export function packValues(type: string, object: JsonObject): string {
  if (!VALUE_TYPES.includes(type)) return '';
  const read = type === 'indicator' ? readIndicator(object) : valuesNamedBy(type, object);
  const named = typeof read === 'string' ? [] : read;
  const isRevoked = object.revoked === true;
  const blockable = isRevoked || isBenign(object) ? [] : named.filter(isBlockable);
  return [
    `{${named.map(keyOf)}}`,
    blockable.map(({ kind, text }) => `${kind} ${text}`).join('\n'),
    instantOf(object.valid_from),
    isRevoked ? '-infinity' : instantOf(object.valid_until),
    typeof read === 'string' ? read === 'malformed' : '',
  ].join('\t');
}

/** SQL that gives the `VALUE_COLUMNS` of a packed text. */
export function unpackValues(packed: string): string {
  const part = (place: number): string => `nullif(split_part(${packed}, chr(9), ${place}), '')`;
  return `${part(1)}::int[], string_to_array(${part(2)}, chr(10)), ${part(3)}::timestamp, ${part(4)}::timestamp, ${part(5)}::boolean`;
}

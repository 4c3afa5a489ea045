import { digest } from '../../core/secrets.ts';
import { isJsonObject } from '../../formats/json/object.ts';

function sameValue(a: unknown, b: unknown): boolean {
  if (typeof a !== 'object' || typeof b !== 'object' || a === null || b === null) return a === b;
  const members = Object.entries(a);
  return (
    Array.isArray(a) === Array.isArray(b) &&
    members.length === Object.keys(b).length &&
    members.every(([key, value]) => Object.hasOwn(b, key) && sameValue(value, Reflect.get(b, key)))
  );
}

/** Integers too long for a double, which `JSON.parse` could round to the same value. */
function longIntegers(json: string): string {
  return String(json.match(/(?<=[:,[]\s{0,99})-?\d{16,}/g)?.sort());
}

/** Whether two JSON texts hold the same value, whatever their spacing, escapes and order of keys. */
export function sameJson(a: string, b: string): boolean {
  return a === b || (sameValue(JSON.parse(a), JSON.parse(b)) && longIntegers(a) === longIntegers(b));
}

function inKeyOrder(_key: string, value: unknown): unknown {
  if (!isJsonObject(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** Equal for texts that `sameJson` calls the same. */
export function contentDigest(json: string): string {
  return digest(JSON.stringify(JSON.parse(json), inKeyOrder) + longIntegers(json));
}

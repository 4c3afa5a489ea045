import { valuesNamedBy } from '../../values/named.ts';
import { readValue } from '../../values/value.ts';
import { WantedValues } from '../../values/wanted.ts';
import type { Condition } from './conditions.ts';

export const OBSERVABLE_RULE =
  'addresses, CIDR blocks, names, URLs, e-mail addresses or hashes, separated by commas';

/** Reads `match[observable]`. Undefined when the text breaks the rule. */
export function readObservable(text: string): Condition | undefined {
  const parts = text.split(',').flatMap((part) => part.trim() || []);
  // A URL may hold commas, and an unescaped plus sign arrives as a space.
  const [whole = [], ...each] = [text.trim(), ...parts].map((typed) =>
    [typed, typed.replaceAll(' ', '+')].flatMap((spelling) => readValue(spelling) ?? []),
  );
  if (whole.length === 0 && (parts.length === 0 || each.some(({ length }) => length === 0))) return undefined;
  const wanted = new WantedValues([...whole, ...each.flat()]);
  return {
    keys: wanted.keys,
    substrings: [''],
    holdsFor: (object) =>
      valuesNamedBy(String(object.type), object).some((named) => wanted.matching(named).length > 0),
  };
}

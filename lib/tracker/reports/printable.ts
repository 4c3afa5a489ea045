import { createYielder } from '../../core/time-slices.ts';
import { SliceJoiner, slicesOf } from '../../core/value-slices.ts';
import { replaceForbidden } from '../../formats/xml/characters.ts';

// biome-ignore lint/suspicious/noControlCharactersInRegex: pasted terminal output has these
const TERMINAL_COLOUR = /\x1b\[[\d;]*m/g;

/** The same value, with every text in it fit to print. */
export function printable<Value>(value: Value): Value {
  if (typeof value === 'string') return replaceForbidden(value.replace(TERMINAL_COLOUR, '')) as Value;
  if (Array.isArray(value)) return Array.from(value, printable) as Value;
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, printable(inner)])) as Value;
}

/** The same for a large value, while other requests are served. */
export async function printableInSlices<Value>(value: Value, signal: AbortSignal): Promise<Value> {
  const pause = createYielder(signal);
  const joiner = new SliceJoiner<Value>();
  for (const slice of slicesOf([value])) {
    joiner.add(printable(slice));
    await pause();
  }
  return joiner.value;
}

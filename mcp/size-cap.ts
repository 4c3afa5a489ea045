import { visible } from './untrusted.ts';

export const MAX_RESULT_CHARACTERS = 24_000;
const NOTICE_CHARACTERS = 400;
export const MAX_UNCUT_CHARACTERS = MAX_RESULT_CHARACTERS - NOTICE_CHARACTERS;
/** Tried in order. Lists are cut only once texts are at their shortest. */
const TEXT_LIMITS = [Number.POSITIVE_INFINITY, 8000, 4000, 2000, 1000, 500, 250];

interface Limits {
  text: number;
  list: number;
}

/** A copy with invisible characters escaped. What was shortened is added to `cuts`. */
function copy(value: unknown, name: string, limits: Limits, cuts: Set<string>): unknown {
  if (typeof value === 'string') {
    if (value.length <= limits.text) return visible(value);
    cuts.add(`texts to ${limits.text} characters`);
    return `${visible(value.slice(0, limits.text))}… [${value.length - limits.text} more characters]`;
  }
  if (Array.isArray(value)) {
    if (value.length > limits.list) cuts.add(`${name} to the first ${limits.list}`);
    return value.slice(0, limits.list).map((item) => copy(item, name, limits, cuts));
  }
  if (value === null || typeof value !== 'object') return value;
  const { items, next_page, ...rest } = value as { items?: unknown[]; next_page?: number };
  // `next_page` is dropped, because following it would skip the rows that were cut.
  const kept = items && items.length > limits.list ? { items, ...rest } : value;
  return Object.fromEntries(Object.entries(kept).map(([key, item]) => [key, copy(item, key, limits, cuts)]));
}

/** How much of a result a value takes, once it is escaped. */
export function shownLength(value: object): number {
  return JSON.stringify(value, (_, item) => (typeof item === 'string' ? visible(item) : item)).length;
}

function* shrinkingLimits(): Generator<Limits> {
  for (const text of TEXT_LIMITS) yield { text, list: Number.POSITIVE_INFINITY };
  for (let list = 200; list > 0; list = Math.floor(list * 0.75)) yield { text: 250, list };
  yield { text: 100, list: 1 };
}

/** Escapes invisible characters and cuts a result to the size cap. `truncated` says what was cut. */
export function fitResult(result: object): Record<string, unknown> {
  for (const limits of shrinkingLimits()) {
    const cuts = new Set<string>();
    const fitted = copy(result, '', limits, cuts) as Record<string, unknown>;
    if (JSON.stringify(fitted).length > MAX_UNCUT_CHARACTERS) continue;
    if (cuts.size === 0) return fitted;
    const truncated = `Cut to fit ${MAX_RESULT_CHARACTERS} characters: ${[...cuts].join(', ')}. Ask for less at a time: a smaller page_size, a filter, or one field.`;
    return { ...fitted, truncated };
  }
  throw new Error('A result did not fit the size cap');
}

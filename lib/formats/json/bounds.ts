import { Refusal } from '../../core/refusal.ts';

export const MAX_JSON_DEPTH = 128;
/** Parsed, a value such as `{}` takes over twenty times its length in memory. */
const MAX_VALUES = 2_000_000;
/** A schema reports on every faulty item before it looks at a list's length. */
const MAX_ITEMS = 200_000;

const STRING_STOP = /["\\\n]/g;

/** The offset of the closing quote, or else of the line feed or end of text that cuts the string off. */
function endOfString(text: string, start: number): number {
  STRING_STOP.lastIndex = start + 1;
  while (STRING_STOP.test(text)) {
    const at = STRING_STOP.lastIndex - 1;
    if (text[at] !== '\\') return at;
    if (text[at + 1] !== '\n') STRING_STOP.lastIndex++;
  }
  return text.length;
}

/** Gets `{`, `[`, `,`, `:`, a line feed, or `"` for a line feed inside a string. True stops the walk. */
type Visit = (sign: string, at: number, depth: number) => boolean;

/** Walks the list or object at or after `start`, which need not be valid JSON. Returns where it stopped. */
export function walkJson(text: string, start: number, visit: Visit): number {
  let depth = 0;
  for (let at = start; at < text.length; at++) {
    const sign = text.charAt(at);
    if (sign === '"') {
      at = endOfString(text, at);
      if (text[at] === '\n' && visit(sign, at, depth)) return at;
    } else if (sign === '}' || sign === ']') {
      if (--depth <= 0) return at + 1;
    } else if (sign === '{' || sign === '[') {
      if (visit(sign, at, ++depth)) return at;
    } else if ((sign === ',' || sign === ':' || sign === '\n') && visit(sign, at, depth)) return at;
  }
  return text.length;
}

/** Says which limit JSON text passes, if any. Whether it is valid is left to the parser. */
export function exceededJsonLimit(text: string): string | undefined {
  const itemsAtDepth: number[] = [];
  let values = 1;
  let problem: string | undefined;
  walkJson(text, 0, (sign, _at, depth) => {
    if (sign !== ',' && sign !== '[' && sign !== '{') return false;
    const items = sign === ',' ? (itemsAtDepth[depth] ?? 1) + 1 : 1;
    itemsAtDepth[depth] = items;
    if (++values > MAX_VALUES) problem = `holds more than ${MAX_VALUES} values`;
    else if (depth > MAX_JSON_DEPTH) problem = `nests deeper than ${MAX_JSON_DEPTH} levels`;
    else if (items > MAX_ITEMS) problem = `has a list or object of more than ${MAX_ITEMS} items`;
    return problem !== undefined;
  });
  return problem;
}

/** Parses a caller's JSON within bounds. A refusal names `what`. */
export function parseJson(text: string, what: string): unknown {
  const excess = exceededJsonLimit(text);
  if (excess) throw new Refusal('invalid', `${what} ${excess}`);
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new Refusal('invalid', `${what} is not valid JSON: ${(error as Error).message}`);
  }
}

import { Refusal } from '../../core/refusal.ts';

const MAX_DEPTH = 128;
/** Parsed, a value such as `{}` takes over twenty times its length in memory. */
const MAX_VALUES = 2_000_000;
/** A schema reports on every faulty item before it looks at a list's length. */
const MAX_ITEMS = 200_000;

/** Where the string that opens at `start` closes, or the end of the text. */
function endOfString(text: string, start: number): number {
  for (let end = text.indexOf('"', start + 1); end >= 0; end = text.indexOf('"', end + 1)) {
    let backslashes = 0;
    while (text[end - 1 - backslashes] === '\\') backslashes++;
    if (backslashes % 2 === 0) return end;
  }
  return text.length;
}

/** Says how JSON text is too much to parse, if it is. Whether it is valid is left to the parser. */
export function excessOfJson(text: string): string | undefined {
  const outerItems: number[] = [];
  let items = 1;
  let values = 1;
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (character === '"') at = endOfString(text, at);
    else if (character === ']' || character === '}') items = outerItems.pop() ?? 1;
    else if (character === ',' || character === '[' || character === '{') {
      if (++values > MAX_VALUES) return `holds more than ${MAX_VALUES} values`;
      if (character !== ',') {
        if (outerItems.push(items) > MAX_DEPTH) return `nests deeper than ${MAX_DEPTH} levels`;
        items = 1;
      } else if (++items > MAX_ITEMS) return `has a list or object of more than ${MAX_ITEMS} items`;
    }
  }
  return undefined;
}

/** Parses a caller's JSON within bounds. A refusal names `what`. */
export function parseJson(text: string, what: string): unknown {
  const excess = excessOfJson(text);
  if (excess) throw new Refusal('invalid', `${what} ${excess}`);
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new Refusal('invalid', `${what} is not valid JSON: ${(error as Error).message}`);
  }
}

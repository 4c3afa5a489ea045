import { DOCTYPE_START, DTD_END, HARMLESS_DTD_PART } from './grammar.ts';
import { MAX_DOCTYPE_LENGTH } from './limits.ts';
import { Source } from './source.ts';

/**
 * Gives the offset after the DOCTYPE at `start`, or undefined if the text stops inside it.
 * Nothing in it is fetched or applied, not even an attribute's default.
 */
export function skipDoctype(source: Source, start: number): number | undefined {
  const doctype = new Source(source.text.slice(start, start + MAX_DOCTYPE_LENGTH));
  let length = doctype.match(DOCTYPE_START, 0)?.[0].length ?? 0;
  if (doctype.text[length] === '>') return start + length + 1;

  if (doctype.text[length] === '[') {
    length++;
    while (doctype.match(HARMLESS_DTD_PART, length)) length = HARMLESS_DTD_PART.lastIndex;
    if (doctype.match(DTD_END, length)) return start + DTD_END.lastIndex;
  }

  const rest = doctype.text.slice(length);
  if (/^(?:<!ENTITY|%)/.test(rest))
    throw source.refusal('ENTITY declarations are not allowed', start + length);
  if (doctype.text.length < MAX_DOCTYPE_LENGTH && !rest.includes('>')) return undefined;
  throw source.refusal(
    `the DOCTYPE is malformed or over ${MAX_DOCTYPE_LENGTH} characters long`,
    start + length,
  );
}

// A report that is sent as JSON: `{content, format}`.
import { openingOf, type Rereadable } from '../../../core/content.ts';
import { createYielder } from '../../../core/time-slices.ts';
import { exceededJsonLimit, walkJson } from '../../../formats/json/bounds.ts';
import { decodePieces, decodeTextLeniently, encodingOf } from '../../../formats/text/encoding.ts';
import { TextWindow } from '../../../formats/text/window.ts';
import { encodeXml } from '../../../formats/xml/decode.ts';
import { firstKeys } from './json-records.ts';

/** How much of a body is searched for the key `content`. */
const PEEK_BYTES = 4096;
/** With more than this beside its content, the JSON is a report itself. */
const MAX_OTHER_CHARACTERS = 1024 * 1024;
/** It ends before a closing quote, and never inside an escape. Bounded, to spare the engine's stack. */
const STRING_PART = /(?:[^"\\]+|\\u.{4}|\\[^u]){1,4096}/sy;
const LONGEST_ESCAPE = 6;

/** The offset after the opening quote of `content`, if that is a string. */
function startOfContent(text: string): number | undefined {
  let [keyStart, start] = [0, -1];
  walkJson(text.slice(0, 2 * PEEK_BYTES), 0, (sign, at, depth) => {
    if (sign === ':' && depth === 1 && text.slice(keyStart, at).trim() === '"content"') start = at + 1;
    if (sign !== '\n') keyStart = at + 1;
    return start >= 0;
  });
  const quote = start < 0 ? undefined : /^\s*"/.exec(text.slice(start))?.[0];
  return quote === undefined ? undefined : start + quote.length;
}

/** Yields the content in pieces, and returns the JSON with an empty one. Throws a SyntaxError for a faulty one. */
async function* split(body: Rereadable, encoding: string): AsyncGenerator<string, string | undefined> {
  const yieldIfDue = createYielder();
  const window = new TextWindow(decodePieces(body.read(), encoding));
  while (window.text.length < 2 * PEEK_BYTES && !window.isLast) await window.slide(0);
  let start = startOfContent(window.text);
  let others = window.text.slice(0, start ?? 0);
  let half = '';
  while (start !== undefined) {
    const { text, isLast } = window;
    let end = start;
    for (STRING_PART.lastIndex = end; STRING_PART.test(text); ) end = STRING_PART.lastIndex;
    const piece: string = half + JSON.parse(`"${text.slice(start, end)}"`);
    const isWhole = text[end] === '"' || isLast || text.length - end >= LONGEST_ESCAPE;
    // The halves of a surrogate pair are encoded together.
    half = !isWhole && /[\uD800-\uDBFF]/.test(piece.slice(-1)) ? piece.slice(-1) : '';
    yield half ? piece.slice(0, -1) : piece;
    await window.slide(end);
    await yieldIfDue();
    start = isWhole ? undefined : 0;
  }
  for (;;) {
    if (window.text.trim() !== '') others += window.text;
    if (others.length > MAX_OTHER_CHARACTERS) return undefined;
    if (window.isLast) return others;
    await window.slide(window.text.length);
  }
}

async function* encoded(pieces: AsyncIterable<string>): AsyncGenerator<Uint8Array> {
  const utf8 = new TextEncoder();
  let isFirst = true;
  for await (const piece of pieces) {
    yield isFirst ? encodeXml(piece) : utf8.encode(piece);
    isFirst = false;
  }
}

/** The wrapper's fields, with `content` left empty, and its report. `curl -d` sends it under another media type. */
export async function unwrap(
  body: Rereadable,
  charset: string | undefined,
): Promise<{ fields: Record<string, unknown>; report: Rereadable } | undefined> {
  const opening = await openingOf(body, PEEK_BYTES);
  if (!firstKeys(decodeTextLeniently(opening)).has('content')) return undefined;
  const encoding = encodingOf(opening, 'The request body', charset);
  try {
    const pieces = split(body, encoding);
    let next = await pieces.next();
    while (!next.done) next = await pieces.next();
    if (next.value === undefined || exceededJsonLimit(next.value)) return undefined;
    const fields = JSON.parse(next.value);
    // Of a key that is repeated, the last counts.
    const read = (): ReturnType<Rereadable['read']> =>
      fields.content ? [encodeXml(fields.content)] : encoded(split(body, encoding));
    return { fields, report: { read } };
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}

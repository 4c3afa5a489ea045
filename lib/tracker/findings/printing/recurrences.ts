// A secret is one wherever else the text has it: encoded, escaped or cut off.
import { replaceForbidden } from '../../../formats/xml/characters.ts';
import { secrecyOf } from './names.ts';
import { looksRandom, matchAt, type Secret } from './values.ts';

const SHORTEST = 4;
/** A longer secret is recognised by so many of its first characters. */
const PREFIX_LENGTH = 12;
/** The start of a word, also after an escape such as %3D, and any sign. */
const START = /(?<![a-z\d])\S|(?<=%[\da-f]{2}|\\[nrt])[a-z\d]/gi;
const REST_OF_TOKEN = /[\w%+-]*/y;

export function decoded(value: string): string {
  try {
    return decodeURIComponent(value);
  } catch {
    return value;
  }
}

function spellings(written: string): string[] {
  const value = decoded(written.replace(/\\(?=[^a-z\d])|^"|"$/gi, ''));
  const inMarkdown = value.replace(/[\\`*[<|~]|(?<![a-z\d])_|_(?![a-z\d])/gi, '\\$&');
  return [written, value, inMarkdown, encodeURIComponent(replaceForbidden(value))];
}

function byPrefix(text: string, secrets: Secret[]): Map<string, string> {
  const values = new Map<string, string>();
  for (const { start, end, mayBeSetting } of secrets) {
    const written = text.slice(start, end);
    if (mayBeSetting ? !looksRandom(written) : /^[a-z]+$/i.test(written) && secrecyOf(written)) continue;
    for (const value of spellings(written))
      if (value.length >= SHORTEST) values.set(value.slice(0, PREFIX_LENGTH), value);
  }
  return values;
}

/** Where this occurrence of the value ends, or undefined if it is only a part of something else. */
function endOfRecurrence(text: string, start: number, value: string): number | undefined {
  let end = start;
  while (end - start < value.length && text[end] === value[end - start]) end++;
  if (value.length >= PREFIX_LENGTH)
    return end - start === value.length ? end : end + (matchAt(REST_OF_TOKEN, text, end)?.[0].length ?? 0);
  const [before, after] = [text.slice(Math.max(0, start - 1), start), text.slice(end, end + 2)];
  // A password such as "admin" is also a word, and masking that in a sentence or a path would give it away.
  const isWord = /^[a-z]+$/i.test(value) && (before !== '=' || /^[._-]\w/.test(after));
  return isWord || /^[a-z\d]/i.test(after) ? undefined : end;
}

export function recurrences(text: string, secrets: Secret[]): Secret[] {
  const values = byPrefix(text, secrets);
  if (values.size === 0) return [];
  const lengths = [...new Set([...values.keys()].map(({ length }) => length))].sort((a, b) => b - a);
  const found: Secret[] = [];
  START.lastIndex = 0;
  for (let at = START.exec(text); at; at = START.exec(text)) {
    const start = at.index;
    for (const length of lengths) {
      const value = values.get(text.slice(start, start + length));
      const end = value && endOfRecurrence(text, start, value);
      if (!end) continue;
      found.push({ start, end });
      START.lastIndex = end;
      break;
    }
  }
  return found;
}

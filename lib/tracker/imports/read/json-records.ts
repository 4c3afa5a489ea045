import { createYielder } from '../../../core/time-slices.ts';
import { exceededJsonLimit, walkJson } from '../../../formats/json/bounds.ts';
import { isJsonObject, type JsonObject } from '../../../formats/json/object.ts';
import { MAX_DOCUMENT_DEPTH } from '../../api-endpoints/json.ts';
import type { Warnings } from '../scanner-report.ts';

/** Characters in one record. */
const MAX_RECORD_LENGTH = 32 * 1024 * 1024;

/** An escape that PostgreSQL can store, or else one that it cannot: NUL or half a surrogate pair. */
const ESCAPE = /(\\ud[89ab]\w\w\\ud[c-f]\w\w|\\[^u])|\\u(?:0000|d[89a-f]\w\w)/gi;

export interface JsonRecord {
  /** PostgreSQL can store all of its text. */
  record: JsonObject;
  line: number;
}

export function endOfLine(text: string, from: number): number {
  const end = text.indexOf('\n', from);
  return end < 0 ? text.length : end;
}

/** Where the object at `start` ends. A broken one ends before the next record, so no other is lost. */
function measure(text: string, start: number): { end: number; tooDeep: boolean } {
  const isSpreadOut = /^\{[ \t]*[\r\n]/.test(text.slice(start, start + 8));
  let tooDeep = false;
  const end = walkJson(text, start, (sign, at, depth) => {
    tooDeep ||= depth > MAX_DOCUMENT_DEPTH;
    return !isSpreadOut && (sign === '"' || (sign === '\n' && text[at + 1] === '{'));
  });
  return { end, tooDeep };
}

/** The keys of the first object in the start of a file, even if that is cut off or its keys are unquoted. */
export function firstKeys(head: string): Set<string> {
  const keys = new Set<string>();
  const start = head.startsWith('<') ? -1 : head.search(/^[ \t[,]*\{/m);
  if (start < 0) return keys;
  let keyStart = start;
  walkJson(head, head.indexOf('{', start), (sign, at, depth) => {
    const key = head.slice(keyStart, at).trim();
    if (sign === ':' && depth === 1) keys.add(key.split('"').at(-2) ?? key);
    if (sign !== '\n') keyStart = at + 1;
    return false;
  });
  return keys;
}

function parse(source: string): JsonObject | undefined {
  const storable = source.includes('\\u') ? source.replace(ESCAPE, (_, fit) => fit ?? '\uFFFD') : source;
  try {
    const value: unknown = JSON.parse(storable.replaceAll('\0', '\uFFFD'));
    return isJsonObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/**
 * Gives the objects of JSON lines or of a JSON array, one at a time, however they are laid out. Commas and
 * brackets between them may be missing or spare, and `#` or `//` starts a comment. Anything else is a warning.
 * `repair` rewrites a record that is not JSON for a second try.
 */
export async function* jsonRecords(
  text: string,
  warnings: Warnings,
  repair?: (source: string) => string,
): AsyncGenerator<JsonRecord> {
  const yieldIfDue = createYielder();
  // A log line such as "[INF] ..." opens no array.
  const nextToken = /[^\s,[\]\uFEFF]|\[(?=\w)/g;
  let line = 1;
  let lineEnd = endOfLine(text, 0);

  for (let token = nextToken.exec(text); token; token = nextToken.exec(text)) {
    await yieldIfDue();
    const start = token.index;
    for (; lineEnd < start; line++) lineEnd = endOfLine(text, lineEnd + 1);

    if (token[0] !== '{') {
      if (token[0] !== '#' && !text.startsWith('//', start))
        warnings.add(line, 'skipped text that is not a JSON object');
      nextToken.lastIndex = lineEnd;
      continue;
    }
    const { end, tooDeep } = measure(text, start);
    nextToken.lastIndex = end;
    if (tooDeep)
      warnings.add(line, `skipped a record that is nested more than ${MAX_DOCUMENT_DEPTH} levels deep`);
    else if (end - start > MAX_RECORD_LENGTH)
      warnings.add(line, `skipped a record of more than ${MAX_RECORD_LENGTH} characters`);
    else {
      const source = text.slice(start, end);
      const excess = exceededJsonLimit(source);
      const record = !excess && (parse(source) ?? (repair && parse(repair(source))));
      if (record) yield { record, line };
      else warnings.add(line, `skipped a record that ${excess ?? 'is cut short or is not valid JSON'}`);
    }
  }
}

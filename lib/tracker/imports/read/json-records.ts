import { createYielder } from '../../../core/time-slices.ts';
import { exceededJsonLimit, walkJson } from '../../../formats/json/bounds.ts';
import { isJsonObject, type JsonObject } from '../../../formats/json/object.ts';
import type { TextWindow } from '../../../formats/text/window.ts';
import { MAX_DOCUMENT_DEPTH } from '../../api-endpoints/json.ts';
import type { Warnings } from '../scanner-report.ts';
import { RecordEnd } from './record-end.ts';
import { countLines, endOfLine } from './text-lines.ts';

/** Characters in one record. */
const MAX_RECORD_LENGTH = 32 * 1024 * 1024;

/** Enough to tell a record's layout, a comment or a log line. */
const LOOK_AHEAD = 8;

/** An escape that PostgreSQL can store, or else one that it cannot: NUL or half a surrogate pair. */
const ESCAPE = /(\\ud[89ab]\w\w\\ud[c-f]\w\w|\\[^u])|\\u(?:0000|d[89a-f]\w\w)/gi;

export interface JsonRecord {
  /** PostgreSQL can store all of its text. */
  record: JsonObject;
  line: number;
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
  window: TextWindow,
  warnings: Warnings,
  repair?: (source: string) => string,
): AsyncGenerator<JsonRecord> {
  const yieldIfDue = createYielder();
  // A log line such as "[INF] ..." opens no array.
  const nextToken = /[^\s,[\]\uFEFF]|\[(?=\w)/g;
  let [at, currentLine] = [0, 1];
  function moveTo(offset: number): void {
    currentLine += countLines(window.text, at, offset);
    at = offset;
  }
  async function slide(): Promise<void> {
    await window.slide(at);
    at = 0;
  }

  /** Passes what `findEnd` measures. Gives its text, unless that is longer than `maxLength`. */
  async function pass(findEnd: () => number | undefined, maxLength: number): Promise<string | undefined> {
    let source: string | undefined = '';
    for (;;) {
      const end = findEnd();
      const part = window.text.slice(at, end);
      source = source === undefined || source.length + part.length > maxLength ? undefined : source + part;
      moveTo(at + part.length);
      if (end !== undefined || window.isLast) return source;
      await slide();
    }
  }
  function findLineEnd(): number | undefined {
    const end = endOfLine(window.text, at);
    return end < window.text.length ? end : undefined;
  }

  for (;;) {
    await yieldIfDue();
    const { text, isLast } = window;
    nextToken.lastIndex = at;
    const start = nextToken.exec(text)?.index ?? text.length;
    if (start + LOOK_AHEAD > text.length && !isLast) {
      moveTo(Math.max(at, text.length - LOOK_AHEAD));
      await slide();
      continue;
    }
    if (start === text.length) return;
    moveTo(start);
    const line = currentLine;

    if (text[start] !== '{') {
      if (text[start] !== '#' && !text.startsWith('//', start))
        warnings.add(line, 'skipped text that is not a JSON object');
      await pass(findLineEnd, 0);
      continue;
    }
    const end = new RecordEnd(text.slice(start, start + LOOK_AHEAD));
    const source = await pass(() => end.findIn(window.text, at), MAX_RECORD_LENGTH);
    if (end.tooDeep)
      warnings.add(line, `skipped a record that is nested more than ${MAX_DOCUMENT_DEPTH} levels deep`);
    else if (source === undefined)
      warnings.add(line, `skipped a record of more than ${MAX_RECORD_LENGTH} characters`);
    else {
      const excess = exceededJsonLimit(source);
      await yieldIfDue();
      const record = !excess && (parse(source) ?? (repair && parse(repair(source))));
      if (record) yield { record, line };
      else warnings.add(line, `skipped a record that ${excess ?? 'is cut short or is not valid JSON'}`);
    }
  }
}

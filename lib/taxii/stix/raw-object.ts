import { BACKSLASH, CLOSE_OBJECT, COMMA, QUOTE, SPACE } from '../../formats/json/byte-scanner.ts';

// Everything here works on bytes that the scanner has already checked.

const decoder = new TextDecoder();

export function parseSpan(bytes: Uint8Array, start: number, end: number): unknown {
  return JSON.parse(decoder.decode(bytes.subarray(start, end)));
}

/** Whether the quoted string in the span is the ASCII `word`, however it is escaped. */
export function spells(bytes: Uint8Array, start: number, end: number, word: string): boolean {
  const length = end - start - 2;
  if (length < word.length || length > word.length * '\\u0000'.length) return false;
  for (let at = 0; at < word.length; at++) {
    const byte = bytes[start + 1 + at];
    if (byte === BACKSLASH) return parseSpan(bytes, start, end) === word;
    if (byte !== word.charCodeAt(at)) return false;
  }
  return length === word.length;
}

/** Moves a span left to `to`, dropping the blanks between its tokens. Returns its new end. */
function moveWithoutBlanks(bytes: Uint8Array, start: number, end: number, to: number): number {
  let out = to;
  for (let at = start; at < end; ) {
    let byte = bytes[at++] as number;
    if (byte > SPACE) bytes[out++] = byte;
    if (byte !== QUOTE) continue;
    do {
      byte = bytes[at++] as number;
      bytes[out++] = byte;
      if (byte === BACKSLASH) bytes[out++] = bytes[at++] as number;
    } while (byte !== QUOTE);
  }
  return out;
}

/**
 * Rewrites the object that opens at `start`, in place, to hold only the members whose start and end
 * offsets alternate in `members`. Keys, strings and numbers keep their spelling.
 */
export function keepMembers(
  bytes: Uint8Array,
  start: number,
  members: readonly number[],
  hasBlanks: boolean,
): Uint8Array {
  let out = start + 1;
  for (let at = 0; at < members.length; at += 2) {
    if (at > 0) bytes[out++] = COMMA;
    const from = members[at] as number;
    // Members with only a comma between them are moved together.
    while (members[at + 2] === (members[at + 1] as number) + 1) at += 2;
    const end = members[at + 1] as number;
    if (hasBlanks) {
      out = moveWithoutBlanks(bytes, from, end, out);
    } else {
      bytes.copyWithin(out, from, end);
      out += end - from;
    }
  }
  bytes[out++] = CLOSE_OBJECT;
  return bytes.subarray(start, out);
}

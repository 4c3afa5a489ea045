// Control characters drive a terminal, and the others reorder or break its lines.
const UNSAFE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;
const SHORT_ESCAPES: Record<string, string> = { '\t': '\\t', '\n': '\\n', '\r': '\\r' };
const WIDE = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{Emoji_Presentation}\uff01-\uff60]/gu;
const ZERO_WIDTH = /[\p{Mn}\p{Cf}]/gu;

function escaped(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

/** One line, with control characters escaped. */
export function escapeForTerminal(text: string): string {
  return text.replace(UNSAFE, (character) => SHORT_ESCAPES[character] ?? escaped(character));
}

/** The same JSON value, with control characters escaped. Raw tabs and line breaks can only lie between tokens. */
export function escapeJsonForTerminal(json: string): string {
  return json.replace(UNSAFE, (character) => (character in SHORT_ESCAPES ? character : escaped(character)));
}

/** The number of terminal columns that the text takes. */
export function widthOf(text: string): number {
  return [...text.replace(ZERO_WIDTH, '').replace(WIDE, '  ')].length;
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

// Where a secret value ends, and which values are no secrets.

/** It has one length, is no Markdown, and needs no translation. */
export const MASK = '••••••••';

export interface Secret {
  start: number;
  end: number;
  /** It may be a setting, such as a cookie's `en`, so the same text elsewhere is a secret only if it looks random. */
  mayBeSetting?: boolean;
}

const QUOTE = /(?:['"]|%2[27])/.source;
const SPACE = /(?:[ +]|%20)/.source;
/** Scanners append their attack to the real value, so a value ends where an attack begins. */
const ATTACK = [
  `(?:${QUOTE}[)]{0,3}${SPACE}{0,3}|${SPACE})(?:(?:or|and)${SPACE}[^\\n]{1,20}(?:=|%3d)|union${SPACE}(?:all|select)|waitfor${SPACE})`,
  `${QUOTE}(?:--(?!\\w)|(?:[+]|%2b|[|]{2})?[(]select)`,
  `(?:${QUOTE}(?:>|%3e))?\\\\?(?:<|%3c)(?:script|img|svg|iframe)\\b`,
  /(?:\.\.(?:\/|%2f)){2}|\$\{jndi:|\{\{\d{1,9}\*|(?:sleep|alert)\(\d/.source,
].join('|');
/** Also a line break that is written out, as in a curl command, and the end of Markdown's inline code or caption. */
const LINE_END = /[\r\n]|\\r\\n|\\x0d|\\?`(?![^\s.,;:)|])|\]\(attachment:/.source;

/** What ends a value besides the end of its line and an attack. */
export function endingAt(pattern?: RegExp): RegExp {
  return new RegExp([LINE_END, ATTACK, pattern?.source ?? '$'].join('|'), 'gi');
}

export const AT_LINE_END = endingAt();

const CLOSING_QUOTES: Record<string, RegExp> = {
  '"': endingAt(/(?<!\\)"|(?<=\\\\)"/),
  // A shell writes a quote inside quotes as '\''.
  "'": endingAt(/(?<!\\|\\')'(?!\\''|\w)/),
  '`': endingAt(/`/),
  '\\"': endingAt(/(?<!\\)\\"/),
  '&quot;': endingAt(/&quot;/),
  '%22': endingAt(/%22/),
};
export const ANY_QUOTE = /(?:\\?"|['`]|&quot;|%22)/.source;

export function closing(quote: string): RegExp {
  return CLOSING_QUOTES[quote] ?? AT_LINE_END;
}

export function endOf(text: string, start: number, ending: RegExp): number {
  ending.lastIndex = start;
  return ending.exec(text)?.index ?? text.length;
}

/** Words that say whether there is a value, stand-ins for one, and the fence of a code block. */
const NO_SECRET =
  /^(?:null|nil|none|true|false|yes|no|undefined|deleted|empty|blank|required|enabled|disabled|n\/a|[01]|[-•*x.…\\`~]*|["']{2}|\\?[<[({]{1,2}[a-z _-]{1,40}[>\])}]{1,2}|\$\{\w+\})$/i;

/** The value from `start` to `end` without the space around it, unless it is no secret. */
export function secretBetween(text: string, start: number, end: number): Secret[] {
  const written = text.slice(start, end);
  const value = written.trim();
  if (NO_SECRET.test(value)) return [];
  const from = start + written.length - written.trimStart().length;
  return [{ start: from, end: from + value.length }];
}

/** The last group that matched is the secret. The pattern needs the flag `d`. */
export function secretInGroup(text: string, { indices }: RegExpExecArray): Secret[] {
  return secretBetween(text, ...(indices?.findLast(Boolean) ?? [0, 0]));
}

export function secretsMatching(text: string, patterns: RegExp[]): Secret[] {
  return patterns.flatMap((pattern) =>
    [...text.matchAll(pattern)].flatMap((found) => secretInGroup(text, found)),
  );
}

/** Unlike a word, a path or a host name. */
export function looksRandom(value: string): boolean {
  if (/^(?:https?[:%]|\/|%2f)|\.[a-z]{2,6}$/i.test(value)) return false;
  return (value.match(/[a-z\d]{8,}/gi) ?? []).some((run) => run.length >= 16 || /\d/.test(run));
}

/** The match of a sticky pattern at this place. */
export function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

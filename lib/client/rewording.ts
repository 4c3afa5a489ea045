// The API words its refusals for programs. The panel and the command line reword them for people.

const QUOTED = String.raw`"(?:[^"\\]|\\.)*"`;

/** `ends_on`, unless it is part of a file name, an address or the like. */
export const FIELD_NAME: RegExp = /(?<![^\s(])[a-z]+(?:_[a-z]+)+(?=[,;:)]?(?:\s|$))/;

/** Replaces each match, except in what is quoted, which is the user's own text. */
export function reword(message: string, pattern: RegExp, replace: (found: string) => string): string {
  return message.replace(new RegExp(`${QUOTED}|${pattern.source}`, 'g'), (found) =>
    found.startsWith('"') ? found : replace(found),
  );
}

// The ways in which a text may write a host.

/** A percent-encoded character, encoded once or, in a link inside a link, twice. */
export const ENCODED: string = String.raw`%(?:25)?[\dA-Fa-f]{2}`;

const DISGUISED_DOT = String.raw`\\?[[({](?:\.|dot|DOT)\\?[\])}]|%(?:25)?2[Ee]`;
const DISGUISED_DOTS = new RegExp(DISGUISED_DOT, 'g');

/** Also escaped, encoded or defanged. */
export const DOT: string = String.raw`(?:\\?\.|${DISGUISED_DOT})`;

/** In lower case, with plain dots and without Markdown's escapes. */
export function plain(text: string): string {
  return text.replace(DISGUISED_DOTS, '.').replaceAll('\\', '').toLowerCase();
}

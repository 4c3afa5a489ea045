import { readValue } from '../values/value.ts';
import { MAX_VALUE_LENGTH } from './limits.ts';

/** `IP:192.0.2.1` and `sha256=…` are a label and a value. */
const LABEL = /^\p{L}[\p{L}\d_-]{0,30}[:=](?!\/\/)/u;
/** Not the star of a wildcard, nor the bracket of an IPv6 address or a defanged scheme. */
const OPENING = /^(?:[-+•◦▪▫■●○‣⁃·–—\uf0a7\uf0b7'‘`({]|\*(?!\.)|\[(?![\da-f]*:[\da-f:.]*\]|h\w+\]))+/iu;
/** Any word can be a host's name. Among other words, only one that ends like a domain name counts. */
const TOP_LEVEL = /\.(?:[a-z]{2,}|xn--[a-z\d-]+)$/;
const CLOSERS: Record<string, string> = { ')': '(', ']': '[', '}': '{' };
/** A mistyped value, which must not pass for one of the words around the values. */
const VALUE_LIKE =
  /\d\.\d{1,4}\.\w{1,4}\.\w|[\da-f]{24}|:\/\/|\w@\w|\[\.\]|^\[?[\da-f]{4}:(?:[\da-f]{1,4}:){0,2}[\da-f]{0,4}:/i;
/** As logs write an address: `192.0.2.1/443` (Cisco), `192.0.2.1#53` (BIND) and `fe80::1%eth0`. */
const LOGGED_ADDRESS =
  /^(?:(\d{1,3}(?:\.\d{1,3}){3})(?:\/(?:3[3-9]|[4-9]\d|\d{3,5})|#\d{1,5})|([\da-f]*:[\da-f:]+)%[\w.-]+)$/i;

/** Spares most words a closer look. */
function mayBeValue(word: string): boolean {
  return word.length <= MAX_VALUE_LENGTH && /[.:@。．]|dot|[\da-f]{32}/i.test(word);
}

export function isValue(text: string): boolean {
  const value = mayBeValue(text) ? readValue(text) : undefined;
  return value !== undefined && (value.kind !== 'domain' || TOP_LEVEL.test(value.text));
}

export function looksLikeValue(word: string): boolean {
  return word.length > MAX_VALUE_LENGTH || VALUE_LIKE.test(word);
}

export function isWorthReading(cell: string): boolean {
  return mayBeValue(cell) || looksLikeValue(cell);
}

/** Without the bullets, quotes, brackets and punctuation that a sentence puts around it. */
function bare(word: string): string {
  const text = word.replace(OPENING, '');
  const occurrences = (sign: string): number => text.split(sign).length - 1;
  const unpaired = new Map(
    Object.entries(CLOSERS).map(([closer, opener]) => [closer, occurrences(closer) - occurrences(opener)]),
  );
  let end = text.length;
  for (; end > 0; end--) {
    const sign = text.charAt(end - 1);
    const spare = unpaired.get(sign) ?? 0;
    if (spare > 0) unpaired.set(sign, spare - 1);
    else if (!"'’`*.,;:!?".includes(sign) || text.endsWith('::', end)) break;
  }
  return text.slice(0, end);
}

/** The value in a word, as it is written. A URL that stands alone may end in any sign. */
export function valueIn(word: string, standsAlone: boolean): string | undefined {
  if (!mayBeValue(word)) return undefined;
  const isPlain = standsAlone && word.includes('/') && !OPENING.test(word);
  const text = isPlain ? word : bare(word);
  const unlabelled = bare(text.replace(LABEL, ''));
  const readings = /^[^/]*=/.test(text) ? [unlabelled] : [text, unlabelled];
  // By itself, 192.0.2.1/8080 is a URL and 192.0.2.1/33 a mistyped block.
  const logged = readings
    .filter((reading) => !isPlain || reading !== word)
    .flatMap((reading) => LOGGED_ADDRESS.exec(reading)?.slice(1).find(Boolean) ?? []);
  return [...logged, ...readings].find(isValue);
}

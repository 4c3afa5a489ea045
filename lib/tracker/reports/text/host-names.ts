import { isIpv6 } from '../../library/cleaning/hosts.ts';
import { type AssetValue, tryAssetValue } from '../../values/asset-value.ts';
import type { Span } from './span.ts';

export interface NamedHost extends Span {
  /** In its one spelling. */
  host: AssetValue;
  /** The URL that it begins, if it does. */
  url?: string;
}

const LETTER = String.raw`[\p{Lu}\p{Ll}\d]`;
const LABEL = `${LETTER}(?:${LETTER}|[_-]){0,62}`;
/** Also "example[.]com", and a name after an escape such as %2F. */
const DOTTED = new RegExp(
  String.raw`(?:(?<!${LETTER}|[_%-]|%\w)|(?<=%[\dA-Fa-f]{2}))${LABEL}(?:(?:\.|\[\.\])${LABEL}){1,30}`,
  'gu',
);
const IPV6 = /(?<![\w:.])[\da-f]{0,4}(?::[\da-f]{0,4}){2,7}(?![\w:]|\.\d)/gi;
const SCHEME = /https?:\/\/\[?$/i;
const REST_OF_URL = /[^\s<>"'`)|]{0,2000}/y;
const MAX_NAME_LENGTH = 253;

function urlAt(text: string, { start, end }: Span): string | undefined {
  const scheme = SCHEME.exec(text.slice(Math.max(0, start - 9), start))?.[0];
  if (!scheme) return undefined;
  REST_OF_URL.lastIndex = end;
  return scheme + text.slice(start, end) + (REST_OF_URL.exec(text)?.[0] ?? '').replace(/[.,;:!?]$/, '');
}

/** Finds whatever is spelled like a host, file names too. It parses each spelling once. */
export class HostFinder {
  readonly #parsed = new Map<string, AssetValue | undefined>();

  find(text: string): NamedHost[] {
    const addresses = [...text.matchAll(IPV6)].filter(([word]) => isIpv6(word));
    return [...text.matchAll(DOTTED), ...addresses].flatMap(({ 0: word, index: start }) => {
      const host = this.#parse(word);
      const span = { start, end: start + word.length };
      return host ? { ...span, host, url: urlAt(text, span) } : [];
    });
  }

  #parse(word: string): AssetValue | undefined {
    const name = word.replaceAll('[.]', '.').replace(/[_-]$/, '');
    // An address may begin a range, as in 192.0.2.1-20.
    const address = /^\d{1,3}(?:\.\d{1,3}){3}(?=$|-)/.exec(name)?.[0];
    const isPossible = address || name.includes(':') || /\.\p{L}[^.]+$/u.test(name);
    if (!isPossible || name.length > MAX_NAME_LENGTH) return undefined;
    if (!this.#parsed.has(name)) this.#parsed.set(name, tryAssetValue(address ?? name));
    return this.#parsed.get(name);
  }
}

import { type AssetValue, tryAssetValue } from '../../values/asset-value.ts';
import { findAddresses } from './addresses.ts';
import type { Span } from './span.ts';
import { DOT, ENCODED, plain } from './spelling.ts';

export interface NamedHost extends Span {
  /** In its one spelling. */
  host: AssetValue;
  /** The URL that it begins, if it does. */
  url?: string;
}

export interface WrittenName extends Span {
  /** As `plain` spells it. */
  name: string;
}

function namePattern(letters: string): RegExp {
  const joint = String.raw`${DOT}(?:\\?_)?|(?:\\?[_-]){1,3}`;
  return new RegExp(`${ENCODED}|[${letters}]+(?:(?:${joint})[${letters}]+)*`, 'gu');
}

// Chinese and Japanese put no spaces between words, so only `cased` finds a Latin host name inside such text.
const NAMES = {
  cased: namePattern(String.raw`\p{Lu}\p{Ll}\d`),
  any: namePattern(String.raw`\p{L}\p{M}\p{N}`),
};
const SCHEME = /https?:\/\/\[?$/i;
const REST_OF_URL = /[^\s<>"'`)|]{0,2000}/y;
const MAX_NAME_LENGTH = 253;
const MAX_REMEMBERED = 10_000;

function urlAt(text: string, { start, end }: Span): string | undefined {
  const scheme = SCHEME.exec(text.slice(Math.max(0, start - 9), start))?.[0];
  if (!scheme) return undefined;
  REST_OF_URL.lastIndex = end;
  return scheme + text.slice(start, end) + (REST_OF_URL.exec(text)?.[0] ?? '').replace(/[.,;:!?]$/, '');
}

/** Every word, with those that dots, hyphens and underscores join to it. */
export function findNames(text: string, letters: keyof typeof NAMES = 'cased'): WrittenName[] {
  const names: WrittenName[] = [];
  for (const { 0: word, index: start } of text.matchAll(NAMES[letters]))
    if (!word.startsWith('%')) names.push({ start, end: start + word.length, name: plain(word) });
  return names;
}

/** Not a part of a longer word, and written in full. */
function standsAlone(text: string, { start, end }: Span): boolean {
  return (
    !/(?<!%\w)[a-z:]$/i.test(text.slice(Math.max(0, start - 3), start).replace(/[\w\]]:$/, '')) &&
    !/^\.?[a-z]/i.test(text.slice(end, end + 2)) &&
    !/[x*]|\b0\d+\./i.test(text.slice(start, end))
  );
}

/** Finds whatever is spelled like a host, file names too. It remembers the spellings that it has parsed. */
export class HostFinder {
  readonly #parsed = new Map<string, AssetValue | undefined>();

  find(text: string): NamedHost[] {
    if (this.#parsed.size > MAX_REMEMBERED) this.#parsed.clear();
    const names = findNames(text).filter(
      ({ name }) => name.length <= MAX_NAME_LENGTH && /\.\p{L}[^.]+$/u.test(name),
    );
    const addresses = findAddresses(text)
      .filter((span) => standsAlone(text, span))
      .map(({ address, ...span }) => ({ ...span, name: address }));
    return [...names, ...addresses]
      .sort((one, other) => one.start - other.start)
      .flatMap(({ name, ...span }) => {
        if (!this.#parsed.has(name)) this.#parsed.set(name, tryAssetValue(name));
        const host = this.#parsed.get(name);
        return host ? { ...span, host, url: urlAt(text, span) } : [];
      });
  }
}

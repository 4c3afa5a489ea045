import { decoded } from '../../findings/printing/recurrences.ts';
import type { Span } from './span.ts';

/** Chinese, Japanese and Thai put no spaces between words, so each of their characters counts as one. */
const UNSPACED = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]`;
/** An encoded sign parts two words, and an encoded letter is a part of one. */
const WORD = new RegExp(
  String.raw`(%(?:25)?[0-7][\dA-Fa-f]|&amp;|&nbsp;)|${UNSPACED}|(?:(?!${UNSPACED})[\p{L}\p{N}\p{M}]|%(?:25)?[89A-Fa-f][\dA-Fa-f])+`,
  'gu',
);
const MAX_WORDS = 20;
const MAX_GAP = 5;
/** A client may be called this, but so is much else in a report. */
const COMMON_WORDS = new Set(
  `access admin android apache apple box client cloud company customer demo example external gateway google internal
  lab microsoft network next none oracle orange portal sample secure security server shell signal square target test
  testing the total training unknown various web`.split(/\s+/),
);

/** People leave these out of a client's name, and call Globex Industries "Globex". */
const TRADE =
  /(?:[\s,&]+(?:airlines|bank|capital|consulting|energy|enterprises|financial|health(?:care)?|holdings?|industries|insurance|international|labs|logistics|manufacturing|media|partners|pharma(?:ceuticals)?|retail|services|software|solutions|systems|technolog(?:y|ies)|telecom)){1,3}$/i;
/** Before such a word, these do not name one client. */
const COMMON_BEGINNINGS = new Set(
  `active advanced american applied british business capital central city commercial community computer control core
  credit data deutsche digital direct enterprise european federal file financial first general global health home
  information integrated international managed medical mobile national north northern online open operating payment
  power premier private public remote royal smart social software south southern standard state trust union united
  universal western world`.split(/\s+/),
);

const LEGAL_FORM =
  /[\s,]+(?:inc|ltd|limited|llc|llp|plc|corp|corporation|co|company|gmbh|ag|s\.?a|b\.?v|n\.?v|ab|oy|pty|group)\.?$/i;
/** Letters that Unicode does not split into a plain one and an accent. */
const PLAIN_LETTERS: Record<string, string> = { ß: 'ss', æ: 'ae', œ: 'oe', ø: 'o', ł: 'l', đ: 'd', ı: 'i' };

export function withoutLegalForm(name: string): string {
  return name.trim().replace(LEGAL_FORM, '').replace(LEGAL_FORM, '');
}

/** Whether many clients have this word in their names. */
export function isCommonInNames(key: string): boolean {
  return (
    COMMON_WORDS.has(key) || COMMON_BEGINNINGS.has(key) || TRADE.test(` ${key}`) || LEGAL_FORM.test(` ${key}`)
  );
}

export interface Word extends Span {
  /** In lower case and without accents. */
  key: string;
}

function folded(word: string): string {
  if (/^\w+$/.test(word)) return word.toLowerCase();
  return decoded(word.replaceAll('%25', '%'))
    .normalize('NFKD')
    .toLowerCase()
    .replace(/[\u0300-\u036f]|[^\p{L}\p{N}\p{M}]/gu, '')
    .replace(/[ßæœøłđı]/g, (letter) => PLAIN_LETTERS[letter] ?? letter);
}

export function wordsOf(text: string): Word[] {
  return [...text.matchAll(WORD)].flatMap(({ 0: word, 1: skipped, index }) =>
    skipped ? [] : { key: folded(word), start: index, end: index + word.length },
  );
}

/** A name's words without what joins them, so that "Acme Bank", "acme-bank" and "AcmeBank" are one. */
function keyOf(words: Word[]): string {
  return words.map(({ key }) => key).join('');
}

/** Equal for two spellings of one client. */
export function clientKey(name: string): string {
  return keyOf(wordsOf(withoutLegalForm(name)));
}

/** The key of a name without its trade, if that still tells the client. */
function shortKey(name: string): string | undefined {
  const key = keyOf(wordsOf(withoutLegalForm(name).replace(TRADE, '')));
  return key.length > 3 && !COMMON_WORDS.has(key) && !COMMON_BEGINNINGS.has(key) ? key : undefined;
}

/** Finds any number of names in one pass over a text. */
export class NameFinder<Owner> {
  /** An own name has no owner. */
  readonly #owners = new Map<string, Owner | undefined>();
  readonly #beginnings = new Set<string>();
  /** The keys that only a shortened name has. */
  readonly #shortened = new Set<string>();

  /** No part of an `own` name is reported, although another client may be called that. */
  constructor(names: [name: string, owner: Owner][], own: string[]) {
    for (const [name, owner] of names) {
      for (const spelling of [name, withoutLegalForm(name)]) {
        const key = keyOf(wordsOf(spelling));
        if (key.length > 1 && !COMMON_WORDS.has(key)) this.#add(key, owner);
      }
    }
    for (const [name, owner] of names) {
      const key = shortKey(name);
      if (!key || this.#owners.has(key)) continue;
      this.#add(key, owner);
      this.#shortened.add(key);
    }
    for (const words of own.map((name) => wordsOf(name).slice(0, MAX_WORDS))) {
      for (let first = 0; first < words.length; first++)
        for (let last = first; last < words.length; last++)
          this.#add(keyOf(words.slice(first, last + 1)), undefined);
    }
  }

  /** Looks for this spelling too, however common it is. */
  include(name: string, owner: Owner): void {
    this.#add(keyOf(wordsOf(name).slice(0, MAX_WORDS)), owner);
  }

  #add(key: string, owner: Owner | undefined): void {
    this.#owners.set(key, owner);
    for (let length = 1; length <= key.length; length++) this.#beginnings.add(key.slice(0, length));
  }

  /** The index of the last word of the longest name that begins at `first`, and that name's key. */
  #longestAt(words: Word[], first: number): [last: number, key: string] | undefined {
    let longest: [number, string] | undefined;
    let key = '';
    for (let last = first; last < Math.min(words.length, first + MAX_WORDS); last++) {
      const word = words[last] as Word;
      key += word.key;
      const gap = last > first ? word.start - (words[last - 1] as Word).end : 0;
      if (gap > MAX_GAP || !this.#beginnings.has(key)) break;
      if (this.#owners.has(key)) longest = [last, key];
    }
    return longest;
  }

  /** The names among a text's words, in any letter case. */
  among(words: Word[]): (Word & { owner: Owner })[] {
    const found: (Word & { owner: Owner })[] = [];
    for (let first = 0; first < words.length; first++) {
      const [last = first, key = ''] = this.#longestAt(words, first) ?? [];
      const owner = this.#owners.get(key);
      const span = { start: (words[first] as Word).start, end: (words[last] as Word).end };
      if (owner !== undefined) found.push({ ...span, key, owner });
      first = last;
    }
    return found;
  }

  find(text: string): (Span & { owner: Owner })[] {
    return this.among(wordsOf(text)).flatMap(({ key, ...found }) => {
      // A name as short as "BP" or "ING" is also a syllable or an option, and a shortened one may be a word.
      const needsCapital = key.length <= 3 || this.#shortened.has(key);
      return needsCapital && /^\p{Ll}/u.test(text.slice(found.start, found.end)) ? [] : found;
    });
  }
}

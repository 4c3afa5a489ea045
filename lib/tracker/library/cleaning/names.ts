import type { Pentest } from '../../operations/pentest.ts';
import {
  clientKey,
  NameFinder,
  type Word,
  withoutLegalForm,
  wordsOf,
} from '../../reports/text/client-names.ts';
import { spansOf } from '../../reports/text/span.ts';
import type { Detail } from './detail.ts';
import { isOrdinary } from './ordinary-words.ts';

/** A name that is also a word or a syllable counts only with a capital. */
interface Name {
  placeholder: '[client]' | '[engagement]';
  needsCapital: boolean;
  /** Or as a part of an identifier or a path, as in `pilot_admin`. */
  countsJoined?: boolean;
}

const MAX_WORDS = 20;
const SHORTEST_WORD = 4;
/** A shorter word turns up inside others, as "chase" does in "purchase". */
const SHORTEST_INSIDE = 6;
/** What people write around an engagement's own name. */
const AROUND_NAME = /^(?:project|operation|codename|retest|[qh]?\d+)$/;
const JOINER = /[-_/\\]/;
const DIGRAPHS: Record<string, string> = { ä: 'ae', ö: 'oe', ü: 'ue', ø: 'oe', å: 'aa' };

/** "Müller" is also written "Mueller". */
function spellingsOf(name: string): string[] {
  const written = name.normalize('NFC');
  return [written, written.replace(/[äöüøå]/gi, (letter) => DIGRAPHS[letter.toLowerCase()] ?? letter)];
}

/** Where the key is in a longer word, as in "AcmeAdmin", "acmeweb01" or "myglobexportal", or -1. */
function indexInside(written: string, word: string, key: string): number {
  const at = word.indexOf(key);
  if (at < 0 || key.length >= SHORTEST_INSIDE) return at;
  const [head, rest] = [written.slice(0, at + 1), written.slice(at + key.length - 1)];
  const begins = at === 0 || /\d.$|\p{Ll}\p{Lu}$/u.test(head) || /^my.$/i.test(head);
  const ends =
    /^.s?$|^\p{Ll}\p{Lu}|^\p{Lu}{2}\p{Ll}|\d/u.test(rest) || isOrdinary(word.slice(at + key.length));
  return begins && ends ? at : -1;
}

function keysOf(title: string): string[] {
  return wordsOf(title).map(({ key }) => key);
}

function isMeant(text: string, { start, end }: Word, { needsCapital, countsJoined = false }: Name): boolean {
  if (!needsCapital || !/\p{Ll}/u.test(text.charAt(start))) return true;
  return countsJoined && JOINER.test(text.charAt(start - 1) + text.charAt(end));
}

/** Finds the client's name and its distinctive words, and the engagement's name, code and refs. */
export class ClientNames {
  readonly #finder = new NameFinder<Name>([], []);
  readonly #distinctive = new Set<string>();
  readonly #refs: RegExp;

  constructor({ client, name, code }: Pick<Pentest, 'client' | 'name' | 'code'>, oldCodes: string[]) {
    // The name comes last, so that its rule holds where the code is the same word.
    this.#addEngagement(keysOf(code), true);
    this.#addEngagement(keysOf(name), false);
    this.#addEngagement(
      keysOf(name).filter((key) => !AROUND_NAME.test(key)),
      false,
    );
    for (const spelling of spellingsOf(client ?? '')) this.#addClient(spelling);
    const codes = [code, ...oldCodes].map((each) => each.replace(/[^\p{L}\p{N}]+/gu, '[^\\p{L}\\p{N}]{0,3}'));
    this.#refs = new RegExp(String.raw`(?<![\p{Lu}\p{Ll}])(?:${codes.join('|')})\\?\p{Pd}\d{3,}`, 'giu');
  }

  /** A code is written in capitals, and a name in any case. */
  #addEngagement(keys: string[], isCode: boolean): void {
    if (keys.every(isOrdinary)) return;
    const title = keys.join(' ');
    const mayBeWord = keys.length === 1 && /^(?=.*[aeiouy])\D+$/.test(title);
    const isShort = title.length < SHORTEST_WORD;
    const needsCapital = mayBeWord && (isCode || isShort);
    this.#finder.include(title, { placeholder: '[engagement]', needsCapital, countsJoined: !isShort });
  }

  #addClient(name: string): void {
    const include = (text: string, needsCapital: boolean): void => {
      if (text) this.#finder.include(text, { placeholder: '[client]', needsCapital });
    };
    const short = withoutLegalForm(name);
    const words = wordsOf(short).slice(0, MAX_WORDS);
    const isSyllable = (key: string): boolean => key.length < SHORTEST_WORD && /[aeiouy]/.test(key);
    for (const { key, start, end } of words.filter(({ key }) => !isOrdinary(key))) {
      if (key.length >= SHORTEST_WORD) this.#distinctive.add(key);
      if (key.length >= SHORTEST_WORD || /^[\p{Lu}\d]{2,}$/u.test(short.slice(start, end)))
        include(key, isSyllable(key));
    }
    const key = clientKey(name);
    const isPhrase = words.every((word) => isOrdinary(word.key));
    include(name, isPhrase);
    include(short, isPhrase || isSyllable(key));
    if (words.length > 1 && key.length >= SHORTEST_INSIDE) this.#distinctive.add(key);
  }

  #inside(text: string, { key: word, start, end }: Word): Detail[] {
    const written = text.slice(start, end);
    return [...this.#distinctive].flatMap((key) => {
      const at = word === key ? 0 : indexInside(written, word, key);
      if (at < 0) return [];
      // Where the spellings differ in length, a position in one is none in the other.
      const span =
        written.length === word.length ? { start: start + at, end: start + at + key.length } : { start, end };
      return { ...span, placeholder: '[client]' };
    });
  }

  find(text: string): Detail[] {
    const words = wordsOf(text);
    const whole = this.#finder
      .among(words)
      .filter((found) => isMeant(text, found, found.owner))
      .map(({ owner, start, end }) => ({ start, end, placeholder: owner.placeholder }));
    return [
      ...spansOf(text, this.#refs).map((span) => ({ ...span, placeholder: '[finding]' })),
      ...whole,
      ...words.flatMap((word) => this.#inside(text, word)),
    ];
  }
}

import { nearest } from '../../../config/nearest.ts';
import { quote, Refusal } from '../../../core/refusal.ts';
import { standardWords, type WordKey } from './standard.ts';
import { datePatternFault, type OwnWords, pluralForms } from './words.ts';

const MAX_TEXT_LENGTH = 2000;

function refusal(line: string, cause: string): Refusal {
  return new Refusal('invalid', `The template has the line ${quote(line)} in {{#words}}; ${cause}`);
}

function valuesIn(text: string): string[] {
  return [...new Set(text.match(/\{[^{}]*\}/g))];
}

function isLanguage(text: string): boolean {
  try {
    return Intl.DateTimeFormat.supportedLocalesOf(text).length > 0;
  } catch {
    return false;
  }
}

function faultIn(key: WordKey, text: string, language: string): string | undefined {
  if (text.length > MAX_TEXT_LENGTH) return `a text may have at most ${MAX_TEXT_LENGTH} characters`;
  if (key === 'language') return isLanguage(text) ? undefined : 'write a language code such as de or pt-BR';
  if (key === 'date_format') return datePatternFault(text);
  if (key.startsWith('colour.'))
    return /^[\dA-F]{6}$/.test(text) ? undefined : 'write a colour such as C0362C';
  const offered = valuesIn(standardWords[key]);
  const unknown = valuesIn(text).find((value) => !offered.includes(value));
  if (unknown)
    return `it has no value ${quote(unknown)}${offered.length > 0 ? `, only ${offered.join(', ')}` : ''}`;
  if (!offered.includes('{n}')) return undefined;
  const forms = pluralForms(language);
  if (text.split('|').length <= Math.max(2, forms.length)) return undefined;
  return `the language ${language} has only these forms: ${forms.join(' | ')}`;
}

/** Reads lines of `key = text`. One that starts with "#" is a remark. */
export function readOwnWords(lines: string[]): OwnWords {
  const own: OwnWords = {};
  const lineOf = new Map<WordKey, string>();
  for (const line of lines.map((each) => each.trim())) {
    if (!line || line.startsWith('#')) continue;
    const at = line.indexOf('=');
    if (at < 0) throw refusal(line, 'write key = text, or start a remark with #');
    const key = line.slice(0, at).trim().toLowerCase() as WordKey;
    if (!Object.hasOwn(standardWords, key))
      throw refusal(
        line,
        `that key is unknown, and the nearest is ${nearest(key, Object.keys(standardWords))}`,
      );
    if (lineOf.has(key)) throw refusal(line, `an earlier line sets ${key} already`);
    const text = line.slice(at + 1).trim();
    own[key] = key.startsWith('colour.') ? text.replace('#', '').toUpperCase() : text;
    lineOf.set(key, line);
  }
  // The language comes first, because plural forms are checked against it.
  for (const key of new Set<WordKey>(['language', ...lineOf.keys()])) {
    const text = own[key];
    const fault = text !== undefined && faultIn(key, text, own.language ?? standardWords.language);
    if (fault) throw refusal(lineOf.get(key) as string, fault);
  }
  return own;
}

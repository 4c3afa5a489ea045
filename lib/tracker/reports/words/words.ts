import type { Severity } from '../../findings/severity.ts';
import { weekdays } from '../../vocabularies.ts';
import { standardWords, type WordKey } from './standard.ts';

export type OwnWords = Partial<Record<WordKey, string>>;

const PLURAL_ORDER: Intl.LDMLPluralRule[] = ['zero', 'one', 'two', 'few', 'many', 'other'];
/** Text in single quotes is printed as it stands. Word curls quotes as they are typed. */
const DATE_PART = /['‘’‚]([^'‘’‚]*)['‘’‚]|yyyy|yy|M{1,4}|dd?/g;

export function pluralForms(language: string): Intl.LDMLPluralRule[] {
  const { pluralCategories } = new Intl.PluralRules(language).resolvedOptions();
  return PLURAL_ORDER.filter((form) => pluralCategories.includes(form));
}

export function datePatternFault(pattern: string): string | undefined {
  if (!/[a-z]/i.test(pattern.replace(DATE_PART, ''))) return undefined;
  return "a date is made of d, dd, M, MM, MMM, MMMM, yy and yyyy, with other letters in single quotes: d 'de' MMMM";
}

/** A report's language: the standard words with a template's own in their place, and its numbers and dates. */
export class Words {
  readonly language: string;
  readonly #texts: Record<WordKey, string>;
  readonly #numbers: Intl.NumberFormat;
  readonly #scores: Intl.NumberFormat;
  readonly #plurals: Intl.PluralRules;
  readonly #pluralForms: Intl.LDMLPluralRule[];
  readonly #dateFormats = new Map<string, Intl.DateTimeFormat>();

  constructor(own: OwnWords = {}) {
    this.#texts = { ...standardWords, ...own };
    this.language = this.#texts.language;
    this.#numbers = new Intl.NumberFormat(this.language, { maximumFractionDigits: 20 });
    this.#scores = new Intl.NumberFormat(this.language, { minimumFractionDigits: 1 });
    this.#plurals = new Intl.PluralRules(this.language);
    this.#pluralForms = pluralForms(this.language);
  }

  /** A number among the values is formatted, and the one named `n` chooses among the text's forms. */
  say(key: WordKey, values: Record<string, string | number> = {}): string {
    return this.#formFor(this.#texts[key], values.n).replace(/\{(\w+)\}/g, (whole, name) => {
      const value = Object.hasOwn(values, name) ? (values[name] as string | number) : whole;
      return typeof value === 'number' ? this.number(value) : value;
    });
  }

  /** Text is a count too large for a number, such as that of an IPv6 range. */
  number(count: number | string): string {
    return this.#numbers.format(typeof count === 'string' ? BigInt(count) : count);
  }

  score(score: number): string {
    return this.#scores.format(score);
  }

  /** A severity's colour, and that of text on it, as hex without "#". */
  colours(severity: Severity): { fill: string; ink: string } {
    const fill = this.#texts[`colour.${severity}`];
    const channel = (at: number): number => (Number.parseInt(fill.slice(at, at + 2), 16) / 255) ** 2.2;
    const luminance = 0.2126 * channel(0) + 0.7152 * channel(2) + 0.0722 * channel(4);
    return { fill, ink: luminance > 0.3 ? '000000' : 'FFFFFF' };
  }

  list(items: string[]): string {
    return new Intl.ListFormat(this.language).format(items);
  }

  weekday(day: (typeof weekdays)[number]): string {
    // 1 January 2024 was a Monday.
    const date = Date.UTC(2024, 0, 1 + weekdays.indexOf(day));
    return this.#dateFormat({ weekday: 'short' }).format(date);
  }

  /** `day` is such as 2026-03-03, and `pattern` such as `d. MMMM yyyy`. */
  date(day: string, pattern = this.#texts.date_format): string {
    const first = day.endsWith('-01') ? this.#texts.first_of_month : '';
    if (!pattern) {
      const format = this.#dateFormat({ dateStyle: 'long' });
      if (!first) return format.format(new Date(day));
      const parts = format.formatToParts(new Date(day));
      return parts.map(({ type, value }) => (type === 'day' ? first : value)).join('');
    }
    // Some languages inflect the month beside a day.
    const hasDay = pattern.match(DATE_PART)?.some((part) => part.startsWith('d'));
    const monthName = (month: 'short' | 'long'): string | undefined =>
      this.#dateFormat({ day: hasDay ? 'numeric' : undefined, month, calendar: 'gregory' })
        .formatToParts(new Date(day))
        .find(({ type }) => type === 'month')?.value;
    const [yyyy = '', MM = '', dd = ''] = day.split('-');
    const numbers: Record<string, string> = { yyyy, yy: yyyy.slice(2), MM, M: `${+MM}`, dd, d: `${+dd}` };
    if (first && pattern.includes('MMM')) numbers.d = first;
    return pattern.replace(
      DATE_PART,
      (part, quoted) => quoted ?? numbers[part] ?? monthName(part === 'MMM' ? 'short' : 'long'),
    );
  }

  /** Kept, because making one is slow and a loop may print thousands of dates. */
  #dateFormat(options: Intl.DateTimeFormatOptions): Intl.DateTimeFormat {
    const key = JSON.stringify(options);
    const format =
      this.#dateFormats.get(key) ?? new Intl.DateTimeFormat(this.language, { ...options, timeZone: 'UTC' });
    this.#dateFormats.set(key, format);
    return format;
  }

  /** Two forms are the singular and the rest, in any language. */
  #formFor(text: string, count: string | number | undefined): string {
    if (typeof count !== 'number') return text;
    const forms = text.split('|');
    const form = this.#plurals.select(count);
    const wanted = forms.length === 2 ? Number(form !== 'one') : this.#pluralForms.indexOf(form);
    return (forms[Math.min(wanted, forms.length - 1)] as string).trim();
  }
}

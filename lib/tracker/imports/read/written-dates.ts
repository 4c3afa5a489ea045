// Java tools write dates in their user's language, and spreadsheets in their user's order.

const LANGUAGES = 'en de fr es it pt nl sv da nb pl cs ro hu tr id ru uk el'.split(' ');

/** Each has the day, month and year, and the time of day as the rest. Some begin with a weekday. */
const FORMS = [
  /^(?<year>\d{4})[-/.](?<month>\d\d?)[-/.](?<day>\d\d?)(?:[T ](?<rest>.*))?$/,
  /^(?<day>\d\d?)\.(?<month>\d\d?)\.(?<year>\d{4})(?: (?<rest>.*))?$/,
  /^(?:\p{L}\S* )?(?<day>\d\d?)\.?[ -](?<month>\p{L}+|\d\d?[月월])\.?[ -](?<year>\d{4})(?: (?<rest>.*))?$/u,
  /^(?:\p{L}\S* )?(?<month>\p{L}+)\.? (?<day>\d\d?) (?<year>\d{4})(?: (?<rest>.*))?$/u,
  /^(?:\p{L}\S* )?(?<month>\p{L}+)\.? (?<day>\d\d?) (?<rest>.*) (?<year>\d{4})$/u,
];
const EITHER_ORDER = /^(\d\d?)[/-](\d\d?)[/-](\d{4})(?: (.*))?$/;

let months: Map<string, number> | undefined;

/** Each start of a month's name, of three letters or more. One that two months share is NaN. */
function listMonths(): Map<string, number> {
  // Java's German has Mrz, and Greek and Slavic names change beside a day.
  const starts = new Map([['mrz', 3]]);
  for (const language of LANGUAGES)
    for (const month of ['long', 'short'] as const) {
      const format = new Intl.DateTimeFormat(language, { month, day: 'numeric', timeZone: 'UTC' });
      for (let number = 1; number <= 12; number++) {
        const parts = format.formatToParts(Date.UTC(2000, number - 1));
        const name = parts.find(({ type }) => type === 'month')?.value.toLowerCase() ?? '';
        for (let length = 3; length <= name.length; length++) {
          const start = name.slice(0, length);
          starts.set(start, (starts.get(start) ?? number) === number ? number : Number.NaN);
        }
      }
    }
  return starts;
}

function monthNumber(written: string): number | undefined {
  if (/^\d/.test(written)) return Number.parseInt(written, 10);
  months ??= listMonths();
  return months.get(written.toLowerCase());
}

function isoDate(year: string, month: number | undefined, day: number): string {
  return [year, month, day].map((part) => `${part}`.padStart(2, '0')).join('-');
}

/** The date as `2026-03-04`, and the time of day. Undefined for an ambiguous date such as `04/03/2026`. */
export function splitDate(written: string): [date: string, clock: string | undefined] | undefined {
  const text = written.replace(/,? +|\s/g, ' ').trim();
  const [, first, second, year, clock] = EITHER_ORDER.exec(text) ?? [];
  if (year) {
    const [month, day] = [Math.min(Number(first), Number(second)), Math.max(Number(first), Number(second))];
    return day > 12 || day === month ? [isoDate(year, month, day), clock] : undefined;
  }
  const parts = FORMS.map((form) => form.exec(text)?.groups).find(Boolean);
  return parts && [isoDate(parts.year ?? '', monthNumber(parts.month ?? ''), Number(parts.day)), parts.rest];
}

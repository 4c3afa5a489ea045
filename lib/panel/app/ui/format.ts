export { formatBytes } from '../../../formats/text/words.ts';

function asPowerOfTen(_exponent: string, digits: string): string {
  return ` × 10${[...digits].map((digit) => '⁰¹²³⁴⁵⁶⁷⁸⁹'[Number(digit)]).join('')}`;
}

/** The size of an IPv6 range arrives as text, and is too long to read in full. */
export function formatCount(count: number | string): string {
  const value = Number(count);
  return value < 1e12 ? value.toLocaleString('en') : value.toExponential(1).replace(/e\+(\d+)/, asPowerOfTen);
}

export function plural(count: number | string, one: string, many = `${one}s`): string {
  return `${formatCount(count)} ${Number(count) === 1 ? one : many}`;
}

/** For a `YYYY-MM-DD`, which is the same day in every time zone. */
export function formatDate(date: string): string {
  return new Date(date).toLocaleDateString(undefined, { dateStyle: 'medium', timeZone: 'UTC' });
}

/** The moment when a day starts or ends where the reader is. */
export function momentOf(day: string | undefined, time: string): string | undefined {
  return day ? (new Date(`${day}T${time}`).toJSON() ?? day) : undefined;
}

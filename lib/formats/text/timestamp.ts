const TIMESTAMP =
  /^(\d{4})-(\d\d)-(\d\d)[Tt ](\d\d):(\d\d):(\d\d)(?:\.(\d+))?(?:[Zz]|([+-])(\d\d)(?::?(\d\d))?(?::(\d\d))?)?$/;
/** Nearly every timestamp in a feed fits this, and then needs no arithmetic. */
const SURELY_VALID =
  /^[12]\d{3}-(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])T(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d{1,6})?Z$/;

function daysIn(year: number, month: number): number {
  if (month !== 2) return month === 4 || month === 6 || month === 9 || month === 11 ? 30 : 31;
  return year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0) ? 29 : 28;
}

/**
 * Formats an instant as `2024-01-02T03:04:05.000000Z`, or gives undefined if it is not a real one.
 * No zone means UTC. Instants stay text, which sorts correctly, because a `Date` drops microseconds.
 */
export function toInstant(text: string): string | undefined {
  if (SURELY_VALID.test(text)) return `${text.slice(0, 19)}.${text.slice(20, -1).padEnd(6, '0')}Z`;
  const match = TIMESTAMP.exec(text);
  if (!match) return undefined;
  const [, year = '', month = '', day = '', hour = '', minute = '', second = '', fraction = '', sign] = match;
  const [offsetHours, offsetMinutes, offsetSeconds] = [
    +(match[9] ?? 0),
    +(match[10] ?? 0),
    +(match[11] ?? 0),
  ];
  if (+year < 1 || +month < 1 || +month > 12 || +day < 1 || +day > daysIn(+year, +month)) return undefined;
  if (+hour > 23 || +minute > 59 || +second > 60 || offsetHours > 23 || offsetMinutes > 59) return undefined;

  // A leap second counts as the last microsecond before it, so that order is kept.
  const leap = second === '60';
  let clock = `${year}-${month}-${day}T${hour}:${minute}:${leap ? '59' : second}`;
  const offset = (sign === '-' ? -1 : 1) * (offsetHours * 3600 + offsetMinutes * 60 + offsetSeconds);
  if (offset !== 0) {
    clock = new Date(Date.parse(`${clock}Z`) - offset * 1000).toISOString().slice(0, 19);
    if (!/^(?!0000)\d{4}-/.test(clock)) return undefined;
  }
  return `${clock}.${leap ? '999999' : fraction.padEnd(6, '0').slice(0, 6)}Z`;
}

/** Moves an instant from `toInstant`. One that would leave the years 1 to 9999 stays as it is. */
export function addMicroseconds(instant: string, count: number): string {
  const microseconds = Number(instant.slice(23, 26)) + count;
  const carried = Math.floor(microseconds / 1000);
  const clock = new Date(Date.parse(`${instant.slice(0, 23)}Z`) + carried).toISOString().slice(0, -1);
  return toInstant(`${clock}${String(microseconds - carried * 1000).padStart(3, '0')}Z`) ?? instant;
}

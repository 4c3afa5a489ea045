import { toInstant } from '../../../text/timestamp.ts';

/** Before nmap existed, so the scanner's clock was not set. */
const EARLIEST_SCAN_MS = Date.UTC(1997, 0);
const CLOCK_SKEW_MS = 24 * 60 * 60 * 1000;

/** From Unix seconds, RFC 3339, or an English date such as `Sat Sep 13 22:39:44 CEST 2014`, taken as UTC. */
function millisecondsOf(written: string): number {
  if (/^[A-Z][a-z]{2}[, ].{10,30}$/.test(written))
    return Date.parse(`${written.replace(/ [A-Z]{2,5}\b/, '')} UTC`);
  return Number(written) * 1000 || Date.parse(toInstant(written) ?? '');
}

/** A time far ahead is dropped, or no later report would count as newer. */
export function scanTime(written = ''): string | undefined {
  const time = millisecondsOf(written);
  return time >= EARLIEST_SCAN_MS && time <= Date.now() + CLOCK_SKEW_MS
    ? new Date(time).toISOString()
    : undefined;
}

import { quote } from '../../../http/errors.ts';
import { toInstant } from '../../../text/timestamp.ts';
import { protocols } from '../../vocabularies.ts';
import { type ReportedHost, type ReportedPort, unreadable } from '../report.ts';

/** Before nmap existed, so the scanner's clock was not set. */
const EARLIEST_SCAN_MS = Date.UTC(1997, 0);
const CLOCK_SKEW_MS = 24 * 60 * 60 * 1000;

/** From Unix seconds or RFC 3339. A time far ahead is dropped, or no later report would count as newer. */
export function scanTime(written = ''): string | undefined {
  const time = Number(written) * 1000 || Date.parse(toInstant(written) ?? '');
  return time >= EARLIEST_SCAN_MS && time <= Date.now() + CLOCK_SKEW_MS
    ? new Date(time).toISOString()
    : undefined;
}

/** An open port of which nothing else is known. Refuses a number or protocol that is none. */
export function numberedPort(number = '', writtenProtocol = ''): ReportedPort {
  const protocol = protocols.find((known) => known === writtenProtocol.trim().toLowerCase());
  if (!protocol)
    throw unreadable(`its protocol ${quote(writtenProtocol)} is none of ${protocols.join(', ')}`);
  const highest = protocol === 'ip' ? 255 : 65_535;
  if (!/^\d+$/.test(number.trim()) || Number(number) > highest)
    throw unreadable(`${quote(number)} is not a number from 0 to ${highest}`);
  return {
    port: Number(number),
    protocol,
    state: 'open',
    service: undefined,
    serviceGuessed: false,
    product: undefined,
    version: undefined,
    extraInfo: undefined,
    scripts: {},
  };
}

/** A host from a tool that writes a record only for what answered. */
export function answeringHost(
  known: Pick<ReportedHost, 'address' | 'line' | 'ports'> & Partial<ReportedHost>,
): ReportedHost {
  return { reachable: true, seenAt: undefined, targetNames: [], details: [], timedOut: false, ...known };
}

import { quote } from '../../../core/refusal.ts';
import { protocols } from '../../vocabularies.ts';
import { type ReportedHost, type ReportedPort, unreadable } from '../scanner-report.ts';

/** An open port of which nothing else is known. Refuses an invalid number or protocol. */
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

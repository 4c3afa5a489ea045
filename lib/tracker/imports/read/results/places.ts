import { toUrl } from '../../../../formats/text/url.ts';
import { hostWithPort, tryAssetValue } from '../../../values/asset-value.ts';
import type { ReportedPort } from '../../scanner-report.ts';
import { numberedPort } from '../port-records.ts';

const PORT_PROTOCOLS = ['tcp', 'udp', 'sctp'] as const;

/** Undefined for what scanners write when a result is about the whole host: 0, `general`, `icmp`. */
export function openPort(number = '', writtenProtocol = '', service?: string): ReportedPort | undefined {
  const protocol = PORT_PROTOCOLS.find((known) => known === writtenProtocol.toLowerCase());
  const port = /^\d+$/.test(number) ? Number(number) : 0;
  if (!protocol || port < 1 || port > 65_535) return undefined;
  // These tools have their own names for services, which must not replace those of a port scanner's probe.
  return Object.assign(numberedPort(number, protocol), { service, serviceGuessed: true });
}

/** `192.0.2.1` or `[2001:db8::1]:443/tcp`. A host that has no canonical spelling stays as written. */
export function locationOf(written: string, port: ReportedPort | undefined): string {
  const host = tryAssetValue(written)?.value ?? written;
  return port && host ? `${hostWithPort(host, port.port)}/${port.protocol}` : host;
}

/** The port that answered at an HTTP or WebSocket URL. */
export function webPort(text: string): ReportedPort | undefined {
  const url = toUrl(text);
  const scheme = url?.protocol.slice(0, -1).replace(/^ws/, 'http');
  if (scheme !== 'http' && scheme !== 'https') return undefined;
  return openPort(url?.port || (scheme === 'https' ? '443' : '80'), 'tcp', scheme);
}

import { asText, isJsonObject, type JsonObject } from '../../../formats/json/object.ts';
import { overTls } from '../../ports/service-names.ts';
import { tryAssetValue } from '../../values/asset-value.ts';
import {
  type ReportedHost,
  type ReportedPort,
  type ScannerReport,
  unreadable,
  Warnings,
} from '../scanner-report.ts';
import { macDetails, nameDetails, systemDetails } from './host-details.ts';
import { firstKeys, jsonRecords } from './json-records.ts';
import { answeringHost, numberedPort } from './port-records.ts';
import type { Reading } from './reading.ts';
import { scanTime } from './scan-time.ts';
import { textLines } from './text-lines.ts';

/** Releases 2.1.2 to 2.1.6 wrote the protocol as a number. */
const NUMBERED_PROTOCOLS = new Map([
  ['0', 'tcp'],
  ['1', 'udp'],
]);

function isName(host: string): boolean {
  return tryAssetValue(host)?.kind === 'domain';
}

function text(value: unknown): string | undefined {
  return asText(value)?.trim() || undefined;
}

function readPort(record: JsonObject): ReportedPort {
  const { Port, Protocol, TLS } = isJsonObject(record.port)
    ? record.port
    : { Port: record.port, Protocol: record.protocol, TLS: record.tls };
  const protocol = text(Protocol) ?? 'tcp';
  const [product, version, banner] = [record.product, record.version, record.banner].map(text);
  const written = text(record.name);
  const name = written === 'unknown' ? undefined : written;
  return {
    ...numberedPort(asText(Port), NUMBERED_PROTOCOLS.get(protocol) ?? protocol),
    service: TLS === true || record.tunnel === 'ssl' ? overTls(name) : name,
    serviceGuessed: record.method !== 'probed' && !product && !version,
    product,
    version,
    extraInfo: text(record.extra_info),
    scripts: banner ? { banner } : {},
  };
}

function readRecord(record: JsonObject, line: number): ReportedHost {
  const host = asText(record.host) || undefined;
  const ip = asText(record.ip) || undefined;
  const address = ip ?? host;
  if (!address) throw unreadable('it has neither "ip" nor "host"');
  // Host discovery writes a record with port 0.
  const portsProbed = record.port !== 0;
  return answeringHost({
    address,
    line,
    byName: !ip && isName(address),
    targetNames: ip && host && isName(host) ? [host] : [],
    seenAt: scanTime(asText(record.timestamp)),
    reachable: record.is_dead_host !== true,
    details: [
      ...nameDetails(text(record.hostname)),
      ...macDetails(text(record.mac_address), text(record.mac_vendor)),
      ...systemDetails(text(record.os)),
    ],
    ports: portsProbed ? [readPort(record)] : [],
    portsProbed,
  });
}

function readLine(content: string, line: number): ReportedHost {
  // A service and a CDN's name may follow in brackets, and nothing tells which is which.
  const [, host, port] = /^(\S+):(\d+)(?:\s+\[[^\]]*\]){0,2}$/.exec(content) ?? [];
  if (!host) throw unreadable('it is not like "example.com:443"');
  return readRecord({ host, port }, line);
}

export function isNaabu(head: string): boolean {
  const keys = firstKeys(head);
  const isOtherTool = ['url', 'info', 'rec_type', 'vulnerabilities'].some((key) => keys.has(key));
  return keys.has('port') && (keys.has('ip') || keys.has('host')) && !isOtherTool;
}

/** Reads naabu's JSON lines, or its `host:port` text. */
export async function readNaabu({ window, head, memory }: Reading): Promise<ScannerReport> {
  const warnings = new Warnings();
  const hosts: ReportedHost[] = [];
  for await (const entry of firstKeys(head).size > 0 ? jsonRecords(window, warnings) : textLines(window)) {
    const host = warnings.attempt(entry.line, 'a record', () =>
      'record' in entry ? readRecord(entry.record, entry.line) : readLine(entry.content, entry.line),
    );
    if (host) memory.add(hosts, host);
  }
  return { hosts, warnings: warnings.list() };
}

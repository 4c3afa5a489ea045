import { asText, isObject, type JsonObject } from '../../api-endpoints/json.ts';
import { tryAssetValue } from '../../assets/values.ts';
import { addRecord, type Report, type ReportedHost, unreadable, Warnings } from '../report.ts';
import { firstKeys, jsonRecords } from './json-records.ts';
import { answeringHost, numberedPort } from './port-records.ts';
import { scanTime } from './scan-time.ts';
import { textLines } from './text-lines.ts';

/** By the numbers that releases 2.1.2 to 2.1.6 wrote. */
const NUMBERED_PROTOCOLS = new Map([
  ['0', 'tcp'],
  ['1', 'udp'],
]);

function isName(host: string): boolean {
  return tryAssetValue(host)?.kind === 'domain';
}

function readRecord(record: JsonObject, line: number): ReportedHost {
  const host = asText(record.host) || undefined;
  const ip = asText(record.ip) || undefined;
  const address = ip ?? host;
  if (!address) throw unreadable('it has neither "ip" nor "host"');
  const { Port, Protocol } = isObject(record.port)
    ? record.port
    : { Port: record.port, Protocol: record.protocol };
  const protocol = asText(Protocol) || 'tcp';
  return answeringHost({
    address,
    line,
    byName: !ip && isName(address),
    targetNames: ip && host && isName(host) ? [host] : [],
    seenAt: scanTime(asText(record.timestamp)),
    ports: [numberedPort(asText(Port), NUMBERED_PROTOCOLS.get(protocol) ?? protocol)],
    portsProbed: true,
  });
}

function readLine(content: string, line: number): ReportedHost {
  // A CDN's name may follow in brackets.
  const [, host, port] = /^(\S+):(\d+)(?:\s+\[[^\]]*\])?$/.exec(content) ?? [];
  if (!host) throw unreadable('it is not like "example.com:443"');
  return readRecord({ host, port }, line);
}

export function isNaabu(head: string): boolean {
  const keys = firstKeys(head);
  const isOtherTool = ['url', 'info', 'rec_type'].some((key) => keys.has(key));
  return keys.has('port') && (keys.has('ip') || keys.has('host')) && !isOtherTool;
}

/** Reads naabu's JSON lines, or its `host:port` text. */
export async function readNaabu(text: string, head: string): Promise<Report> {
  const warnings = new Warnings();
  const hosts: ReportedHost[] = [];
  for await (const entry of firstKeys(head).size > 0 ? jsonRecords(text, warnings) : textLines(text)) {
    const host = warnings.attempt(entry.line, 'a record', () =>
      'record' in entry ? readRecord(entry.record, entry.line) : readLine(entry.content, entry.line),
    );
    if (host) addRecord(hosts, host);
  }
  return { hosts, warnings: warnings.list() };
}

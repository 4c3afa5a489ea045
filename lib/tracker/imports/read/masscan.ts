import type { JsonObject } from '../../../formats/json/object.ts';
import { asList, asObject, asText } from '../../../formats/json/object.ts';
import type { TextWindow } from '../../../formats/text/window.ts';
import { childNamed, childrenNamed, textOf } from '../../../formats/xml/element.ts';
import {
  type ReportedHost,
  type ReportedPort,
  type ScannerReport,
  unreadable,
  Warnings,
} from '../scanner-report.ts';
import { firstKeys, jsonRecords } from './json-records.ts';
import { attribute, cutWarnings, openRun } from './nmaprun.ts';
import { answeringHost, numberedPort } from './port-records.ts';
import type { Reading } from './reading.ts';
import { rootName } from './results/xml.ts';
import { scanTime } from './scan-time.ts';
import { textLines } from './text-lines.ts';

const LIST_LINE = /^(open|closed|banner)\s+(\w+)\s+(\S+)\s+(\S+)(?:\s+(\d+))?(?:\s+(\S+)\s?(.*))?$/is;
/** What masscan prints while it runs, with `--interactive` or with no output file. */
const PRINTED_PORT = /^Discovered (open|closed) port (\d+)\/(\w+) on (\S+)/;
const PRINTED_BANNER = /^Banner on port (\d+)\/(\w+) on (\S+): \[([^\]]*)\] ?(.*)$/s;
/** Its own log and status lines, which a copy of the terminal holds too. */
const PRINTED_NOTE =
  /^(Starting masscan|Initiating |Scanning \d|rate: |\[[+-]\] |-- forced options|waiting |saving resume)/;
/** Kinds of banner that are not the name of a service. */
const NAMES_NO_SERVICE = /^(title|html|vuln|unknown)$|^x509|\./i;

/** What masscan says of one reply, in any of its formats. */
type Reply = { line: number } & Partial<
  Record<'address' | 'time' | 'port' | 'protocol' | 'state' | 'service' | 'banner', string>
>;

function unescapeBanner(banner: string | undefined): string | undefined {
  return banner?.replace(/\\x([\da-f]{2})/gi, (_, hex) => String.fromCharCode(parseInt(hex, 16) || 0xfffd));
}

/** Old releases left keys unquoted, and wrote `\x` escapes. */
function repairJson(source: string): string {
  let inString = false;
  return source.replace(/\\.|"|\w+:?/g, (token) => {
    if (token === '"') inString = !inString;
    if (token === '\\x') return '\\u00';
    return !inString && token.endsWith(':') ? `"${token.slice(0, -1)}":` : token;
  });
}

function jsonReply(record: JsonObject, port: JsonObject, line: number): Reply {
  const data = asObject(port.data);
  const service = asObject(port.service);
  return {
    line,
    address: asText(record.ip),
    time: asText(record.timestamp),
    port: asText(port.port),
    protocol: asText(port.proto),
    state: asText(port.status ?? data.status),
    service: asText(service.name ?? data.service_name),
    banner: asText(service.banner ?? data.banner),
  };
}

async function* jsonReplies(window: TextWindow, warnings: Warnings): AsyncGenerator<Reply> {
  for await (const { record, line } of jsonRecords(window, warnings, repairJson)) {
    if ('finished' in record) continue;
    const ports = asList(record.ports);
    for (const port of ports.length > 0 ? ports : [record]) yield jsonReply(record, asObject(port), line);
  }
}

function lineReply(content: string, line: number): Reply | undefined {
  const listed = LIST_LINE.exec(content);
  if (listed) {
    const [, kind, protocol, port, address, time, service, banner] = listed;
    const state = kind?.toLowerCase() === 'banner' ? 'open' : kind;
    return { line, address, time, port, protocol, state, service, banner: unescapeBanner(banner) };
  }
  const printed = PRINTED_PORT.exec(content);
  if (printed) {
    const [, state, port, protocol, address] = printed;
    return { line, address, port, protocol, state };
  }
  const [, port, protocol, address, service, banner] = PRINTED_BANNER.exec(content) ?? [];
  return address ? { line, address, port, protocol, service, banner: unescapeBanner(banner) } : undefined;
}

async function* listReplies(window: TextWindow, warnings: Warnings): AsyncGenerator<Reply> {
  for await (const { content, line } of textLines(window)) {
    // A result is printed over the status line, which ends in a carriage return.
    const shown = content.startsWith('rate: ') ? content.slice(content.lastIndexOf('\r') + 1) : content;
    const reply = lineReply(shown, line);
    if (reply) yield reply;
    else if (!PRINTED_NOTE.test(shown))
      warnings.add(line, 'skipped a line that is not like "open tcp 80 192.0.2.1 1700000000"');
  }
}

async function* xmlReplies(window: TextWindow, cuts: string[]): AsyncGenerator<Reply> {
  const records = await openRun(window, 'This is not masscan XML');
  for await (const { element: host } of records.at('nmaprun/host')) {
    const ports = childrenNamed(childNamed(host, 'ports'), 'port');
    for (const port of ports.length > 0 ? ports : [undefined]) {
      const service = childNamed(port, 'service');
      yield {
        line: host.line,
        address: attribute(childNamed(host, 'address'), 'addr'),
        time: attribute(host, 'endtime'),
        port: attribute(port, 'portid'),
        protocol: attribute(port, 'protocol'),
        state: attribute(childNamed(port, 'state'), 'state'),
        service: attribute(service, 'name'),
        banner: unescapeBanner(attribute(service, 'banner') ?? (service && textOf(service))),
      };
    }
  }
  cuts.push(...cutWarnings(records));
}

function toPort({ port, protocol, state = 'open', service, banner }: Reply): ReportedPort {
  const bare = { ...numberedPort(port, protocol ?? 'tcp'), state: state.trim().toLowerCase() };
  if (!service) return bare;
  const scripts = banner ? { [service]: banner } : {};
  return NAMES_NO_SERVICE.test(service)
    ? { ...bare, scripts }
    : { ...bare, scripts, service, fromBanner: true };
}

function toHost(reply: Reply): ReportedHost {
  const { address, line, protocol = '', time } = reply;
  if (!address) throw unreadable('it has no IP address');
  // masscan writes the answer to a ping as an open port.
  const ports = /^(icmp|arp)$/i.test(protocol.trim()) ? [] : [toPort(reply)];
  return answeringHost({ address, line, ports, portsProbed: ports.length > 0, seenAt: scanTime(time) });
}

export function isMasscan(head: string): boolean {
  if (head.startsWith('<'))
    return rootName(head) === 'nmaprun' && /<nmaprun\s[^<>]*scanner\s*=\s*["']masscan["']/.test(head);
  const keys = firstKeys(head);
  if (keys.size === 0) {
    // nmap -v prints the same words.
    const isPrinted = /^Discovered (open|closed) port \d+\/\w+ on /m.test(head) && !/\bNmap\b/.test(head);
    return isPrinted || /^(open|closed|banner)[ \t]+[a-z]+[ \t]+\d+[ \t]+[\da-f.:]+\s/im.test(`${head}\n`);
  }
  return keys.has('ip') ? keys.has('ports') || keys.has('rec_type') : keys.size === 1 && keys.has('finished');
}

/** Reads masscan's -oX, -oJ, -oD and -oL output, and what it prints while it runs. */
export async function readMasscan({ window, head, memory }: Reading): Promise<ScannerReport> {
  const warnings = new Warnings();
  const cuts: string[] = [];
  const isJson = /^\[\s*\]?$/.test(head.trim()) || firstKeys(head).size > 0;
  const replies = head.startsWith('<')
    ? xmlReplies(window, cuts)
    : (isJson ? jsonReplies : listReplies)(window, warnings);
  const hosts: ReportedHost[] = [];
  for await (const reply of replies) {
    const host = warnings.attempt(reply.line, 'a record', () => toHost(reply));
    if (host) memory.add(hosts, host);
  }
  return { hosts, warnings: [...cuts, ...warnings.list()] };
}

import { quote, Refusal } from '../../../http/errors.ts';
import { childNamed, childrenNamed, type XmlElement } from '../../../xml/element.ts';
import { type StartTag, XmlRecords } from '../../../xml/records.ts';
import {
  type Report,
  type ReportedDetail,
  type ReportedHost,
  type ReportedPort,
  Warnings,
} from '../report.ts';

const NOT_NMAP_XML = 'This is not nmap XML. Run nmap with -oX and import that file';
const PROTOCOLS = ['tcp', 'udp', 'sctp', 'ip'] as const;
const ANSWERED_STATES = new Set(['open', 'closed', 'unfiltered']);
/** Before nmap existed, so the scanner's clock was not set. */
const EARLIEST_SCAN_MS = Date.UTC(1997, 0);
const CLOCK_SKEW_MS = 24 * 60 * 60 * 1000;

/** Undefined when missing or blank. */
function attribute(element: StartTag | undefined, name: string): string | undefined {
  return element?.attributes.get(name)?.trim() || undefined;
}

/** A time far ahead is dropped too, or no later report would count as newer. */
function readTime(element: StartTag | undefined, name: string): string | undefined {
  const time = Number(attribute(element, name)) * 1000;
  return time >= EARLIEST_SCAN_MS && time <= Date.now() + CLOCK_SKEW_MS
    ? new Date(time).toISOString()
    : undefined;
}

function readScripts(parent: XmlElement | undefined): [id: string, output: string][] {
  return childrenNamed(parent, 'script').flatMap((script) => {
    const id = attribute(script, 'id');
    return id ? [[id, script.attributes.get('output') ?? '']] : [];
  });
}

function readServiceName(service: XmlElement | undefined): string | undefined {
  const name = attribute(service, 'name');
  if (name === 'http' && attribute(service, 'tunnel') === 'ssl') return 'https';
  return name === 'unknown' ? undefined : name;
}

/** The port, or why it cannot be read. */
function readPort(element: XmlElement): ReportedPort | string {
  const number = attribute(element, 'portid') ?? '';
  const writtenProtocol = attribute(element, 'protocol') ?? '';
  const protocol = PROTOCOLS.find((known) => known === writtenProtocol.toLowerCase());
  const state = attribute(childNamed(element, 'state'), 'state')?.toLowerCase();
  if (!protocol) return `its protocol ${quote(writtenProtocol)} is none of ${PROTOCOLS.join(', ')}`;
  const highest = protocol === 'ip' ? 255 : 65_535;
  if (!/^\d+$/.test(number) || Number(number) > highest)
    return `${quote(number)} is not a number from 0 to ${highest}`;
  if (!state) return 'it has no state';

  const service = childNamed(element, 'service');
  return {
    port: Number(number),
    protocol,
    state,
    service: readServiceName(service),
    serviceGuessed: attribute(service, 'method') === 'table',
    product: attribute(service, 'product'),
    version: attribute(service, 'version'),
    extraInfo: attribute(service, 'extrainfo'),
    scripts: Object.fromEntries(readScripts(element)),
  };
}

function readNames(host: XmlElement, isWanted: (type: string | undefined) => boolean): string[] {
  const names = childrenNamed(childNamed(host, 'hostnames'), 'hostname')
    .filter((hostname) => isWanted(attribute(hostname, 'type')))
    .flatMap((hostname) => attribute(hostname, 'name') ?? []);
  return [...new Set(names)];
}

function isMac(address: XmlElement): boolean {
  return attribute(address, 'addrtype')?.toLowerCase() === 'mac';
}

function readDetails(host: XmlElement): ReportedDetail[] {
  const details = readNames(host, (type) => type !== 'user').map(
    (name): ReportedDetail => ({ kind: 'dns_record', value: name, data: { type: 'PTR' } }),
  );

  const hardware = childrenNamed(host, 'address').find(isMac);
  const mac = attribute(hardware, 'addr')?.toUpperCase();
  const vendor = attribute(hardware, 'vendor');
  if (mac) details.push({ kind: 'note', value: `MAC ${mac}`, data: vendor ? { mac, vendor } : { mac } });

  const accuracyOf = (match: XmlElement | undefined): number => Number(attribute(match, 'accuracy')) || 0;
  const [best] = childrenNamed(childNamed(host, 'os'), 'osmatch').sort(
    (a, b) => accuracyOf(b) - accuracyOf(a),
  );
  const system = attribute(best, 'name');
  const accuracy = attribute(best, 'accuracy');
  if (system)
    details.push({ kind: 'technology', value: system, data: { type: 'os', ...(accuracy && { accuracy }) } });

  for (const [script, output] of readScripts(childNamed(host, 'hostscript')))
    details.push({ kind: 'note', value: script, data: { script, output } });
  return details;
}

function readHost(host: XmlElement, run: StartTag | undefined, warnings: Warnings): ReportedHost | undefined {
  const status = childNamed(host, 'status');
  const state = attribute(status, 'state')?.toLowerCase();
  if (state !== undefined && state !== 'up') return undefined;
  const ip = childrenNamed(host, 'address').find((address) => !isMac(address));
  const address = attribute(ip, 'addr');
  if (!address) {
    warnings.add(host.line, 'skipped a host that has no IP address');
    return undefined;
  }
  const timedOut = attribute(host, 'timedout') === 'true';
  if (timedOut)
    warnings.add(host.line, `the scan of ${quote(address)} timed out, so its ports may be missing`);

  const ports: ReportedPort[] = [];
  const lists = childrenNamed(host, 'ports');
  for (const element of lists.flatMap((list) => childrenNamed(list, 'port'))) {
    const port = readPort(element);
    if (typeof port === 'string') warnings.add(element.line, `skipped a port of ${quote(address)}: ${port}`);
    else ports.push(port);
  }
  const summaries = lists.flatMap((list) => childrenNamed(list, 'extraports'));
  const hasAnswered =
    ports.some((port) => ANSWERED_STATES.has(port.state)) ||
    summaries.some((summary) => ANSWERED_STATES.has(attribute(summary, 'state') ?? ''));

  return {
    address,
    line: host.line,
    // With -Pn every address is up, for the reason "user-set".
    reachable: hasAnswered || (state === 'up' && attribute(status, 'reason') !== 'user-set'),
    seenAt: readTime(host, 'endtime') ?? readTime(host, 'starttime') ?? readTime(run, 'start'),
    targetNames: readNames(host, (type) => type === 'user'),
    details: readDetails(host),
    ports,
    timedOut,
  };
}

/** Reads nmap's -oX output: finished, interrupted, or several runs appended to one file. */
export async function readNmap(text: string): Promise<Report> {
  if (!text.trimStart().startsWith('<')) throw new Refusal('invalid', NOT_NMAP_XML);
  const records = new XmlRecords(text, { cutOff: true, forbiddenCharacters: true, appended: true });
  if (records.root.name !== 'nmaprun') throw new Refusal('invalid', NOT_NMAP_XML);

  const hosts: ReportedHost[] = [];
  const warnings = new Warnings();
  for await (const { element, ancestors } of records.at('nmaprun/host', 'nmaprun/runstats/finished')) {
    if (element.name === 'host') {
      const host = readHost(element, ancestors[0], warnings);
      if (host) hosts.push(host);
    } else if (attribute(element, 'exit') === 'error') {
      const cause = attribute(element, 'errormsg');
      warnings.add(element.line, `nmap ended with an error${cause ? `: ${quote(cause)}` : ''}`);
    }
  }

  // Listed apart, so that no number of other warnings hides a partial report.
  const cuts = new Warnings();
  for (const line of records.cutLines)
    cuts.add(line, 'the report is cut short, as by an interrupted scan; only complete hosts were read');
  return { hosts, warnings: [...cuts.list(), ...warnings.list()] };
}

import { quote } from '../../../core/refusal.ts';
import { childNamed, childrenNamed, textOf, type XmlElement } from '../../../formats/xml/element.ts';
import type { StartTag } from '../../../formats/xml/records.ts';
import { overTls } from '../../ports/service-names.ts';
import {
  type ReportedDetail,
  type ReportedHost,
  type ReportedPort,
  type ScannerReport,
  unreadable,
  Warnings,
} from '../scanner-report.ts';
import { macDetails, nameDetails } from './host-details.ts';
import { probedPortsOf, readScanInfo, type ScanInfo } from './nmap-probes.ts';
import { attribute, cutWarnings, openRun } from './nmaprun.ts';
import { numberedPort } from './port-records.ts';
import type { Reading } from './reading.ts';
import { scanTime } from './scan-time.ts';

const NOT_NMAP_XML = 'This is not nmap XML. Run nmap with -oX and import that file';
/** A run has one for each protocol. */
const MAX_SCAN_TYPES = 4;
/** Where smb-os-discovery, nbstat and the ntlm-info scripts put a host's own name. */
const NAME_KEYS = new Set(['fqdn', 'server_name', 'DNS_Computer_Name', 'NetBIOS_Computer_Name']);
const ANSWERED_STATES = new Set(['open', 'closed', 'unfiltered']);

function readTime(element: StartTag | undefined, name: string): string | undefined {
  return scanTime(attribute(element, name));
}

function readScripts(parent: XmlElement | undefined): [id: string, output: string][] {
  return childrenNamed(parent, 'script').flatMap((script) => {
    const id = attribute(script, 'id');
    return id ? [[id, script.attributes.get('output') ?? '']] : [];
  });
}

function readServiceName(service: XmlElement | undefined): string | undefined {
  const name = attribute(service, 'name');
  if (attribute(service, 'tunnel') === 'ssl') return overTls(name);
  return name === 'unknown' ? undefined : name;
}

function readPort(element: XmlElement): ReportedPort {
  const named = numberedPort(attribute(element, 'portid'), attribute(element, 'protocol'));
  const state = attribute(childNamed(element, 'state'), 'state')?.toLowerCase();
  if (!state) throw unreadable('it has no state');

  const service = childNamed(element, 'service');
  return {
    port: named.port,
    protocol: named.protocol,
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

/** The names that the host's services gave. */
function readOwnNames(host: XmlElement): string[] {
  const ports = childrenNamed(host, 'ports').flatMap((list) => childrenNamed(list, 'port'));
  const scripted = [...ports, childNamed(host, 'hostscript')]
    .flatMap((parent) => childrenNamed(parent, 'script'))
    .flatMap((script) => childrenNamed(script, 'elem'))
    .filter((elem) => NAME_KEYS.has(attribute(elem, 'key') ?? ''));
  const announced = ports.flatMap((port) => attribute(childNamed(port, 'service'), 'hostname') ?? []);
  return [...new Set([...announced, ...scripted.map(textOf)])];
}

function readAddress(host: XmlElement): string | undefined {
  const ip = childrenNamed(host, 'address').find((address) => !isMac(address));
  return attribute(ip, 'addr');
}

function stateOf(host: XmlElement): string | undefined {
  return attribute(childNamed(host, 'status'), 'state')?.toLowerCase();
}

function isMac(address: XmlElement): boolean {
  return attribute(address, 'addrtype')?.toLowerCase() === 'mac';
}

function readDetails(host: XmlElement): ReportedDetail[] {
  const details = readNames(host, (type) => type !== 'user').map(
    (name): ReportedDetail => ({ kind: 'dns_record', value: name, data: { type: 'PTR' } }),
  );

  for (const name of readOwnNames(host)) details.push(...nameDetails(name));

  const hardware = childrenNamed(host, 'address').find(isMac);
  details.push(...macDetails(attribute(hardware, 'addr')?.slice(0, 17), attribute(hardware, 'vendor')));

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

function readHost(
  host: XmlElement,
  run: StartTag | undefined,
  scans: ScanInfo[],
  warnings: Warnings,
): ReportedHost | undefined {
  const status = childNamed(host, 'status');
  const state = stateOf(host);
  if (state !== undefined && state !== 'up') return undefined;
  const address = readAddress(host);
  if (!address) {
    warnings.add(host.line, 'skipped a host that has no IP address');
    return undefined;
  }
  const timedOut = attribute(host, 'timedout') === 'true';
  if (timedOut)
    warnings.add(host.line, `the scan of ${quote(address)} timed out, so its ports may be missing`);

  const ports: ReportedPort[] = [];
  const aPort = `a port of ${quote(address)}`;
  const lists = childrenNamed(host, 'ports');
  for (const element of lists.flatMap((list) => childrenNamed(list, 'port'))) {
    const port = warnings.attempt(element.line, aPort, () => readPort(element));
    if (port) ports.push(port);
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
    portsProbed: ports.length > 0 || summaries.length > 0,
    probedPorts: probedPortsOf(scans, ports, summaries),
    timedOut,
  };
}

/** Reads nmap's -oX output: finished, interrupted, or several runs appended to one file. */
export async function readNmap({ window, memory }: Reading): Promise<ScannerReport> {
  const records = await openRun(window, NOT_NMAP_XML);
  // nmap can write a progress line into the middle of a host.
  records.skipDamaged('host');

  const hosts: ReportedHost[] = [];
  const probed: string[] = [];
  const warnings = new Warnings();
  let probedAt: string | undefined;
  let run: StartTag | undefined;
  let scans: ScanInfo[] = [];
  for await (const { element, ancestors } of records.at(
    'nmaprun/scaninfo',
    'nmaprun/host',
    'nmaprun/runstats/finished',
  )) {
    if (ancestors[0] !== run) [run, scans] = [ancestors[0], []];
    if (element.name === 'scaninfo') {
      scans = [...scans, ...readScanInfo(element)].slice(0, MAX_SCAN_TYPES);
    } else if (element.name === 'host') {
      const host = readHost(element, run, scans, warnings);
      if (host) memory.add(hosts, host);
      else if (stateOf(element) === 'down') {
        probed.push(memory.keep(readAddress(element) ?? ''));
        probedAt ??= readTime(run, 'start');
      }
    } else if (attribute(element, 'exit') === 'error') {
      const cause = attribute(element, 'errormsg');
      warnings.add(element.line, `nmap ended with an error${cause ? `: ${quote(cause)}` : ''}`);
    }
  }
  const [fault] = records.faults;
  if (fault && hosts.length === 0 && probed.length === 0) throw fault;
  const damage = records.faults.map(({ message }) => `Skipped a damaged host. ${message}`);
  return { hosts, probed, probedAt, warnings: [...cutWarnings(records), ...damage, ...warnings.list()] };
}

import { quote, Refusal } from '../../../core/refusal.ts';
import type { JsonObject } from '../../../formats/json/object.ts';
import { asObject, asTexts } from '../../../formats/json/object.ts';
import { severities } from '../../findings/severity.ts';
import { hostOf, tryAssetValue } from '../../values/asset-value.ts';
import type { ReportedPort, ScannerReport } from '../scanner-report.ts';
import { registrableDomain } from './canonical.ts';
import { nameDetails } from './host-details.ts';
import { jsonRecords } from './json-records.ts';
import type { Reading } from './reading.ts';
import { type HostSighting, ResultCollector } from './results/collector.ts';
import { evidence, joinParts, prose, referenceItems } from './results/markdown.ts';
import { locationOf, openPort, webPort } from './results/places.ts';
import { htmlWriteUp } from './results/write-up.ts';
import { checkedTime } from './scan-time.ts';

/** These ask a resolver or a registry, or run a program, so a match alone does not show that the target answered. */
const INDIRECT_TYPES = new Set(['dns', 'whois', 'code']);
/** These match in a file, whose name is no host. */
const LOCAL_TYPES = new Set(['file', 'offline-http']);
/** 0.1.0 kept the `host:port` of any other type as written. */
const FORMERLY_CONNECTING = /^(?:http|headless|websocket|network|tcp|ssl)$/;
const TEMPLATE_ID = ['template-id', 'templateID', 'template_id'];

export function isNuclei(head: string): boolean {
  // With -json-export, a run that found nothing writes an empty array.
  if (/^\[\s*\]\s*$/.test(head)) return true;
  return !head.startsWith('<') && /"template(?:-id|ID|_id)"\s*:/.test(head);
}

/** The first value under any of these names. Releases before 2.5 spell them otherwise. */
function text(record: JsonObject, ...names: string[]): string | undefined {
  return names.flatMap((name) => asTexts(record[name]))[0];
}

interface Place {
  location: string;
  /** Whether what matched is an answer of the host at the location. */
  answered: boolean;
  port?: ReportedPort;
}

function readPlace(record: JsonObject, type: string, matched: string): Place {
  if (LOCAL_TYPES.has(type) && !text(record, 'ip')) return { location: matched, answered: false };
  // A script may speak UDP, which only its tags tell.
  const tags = asTexts(asObject(record.info).tags).flatMap((list) => list.split(','));
  const protocol = type === 'javascript' && tags.includes('udp') ? 'udp' : 'tcp';
  const [, host, number] = /^([^/:]+|\[[^/]+\]):(\d+)$/.exec(bracketed(record, matched)) ?? [];
  const named = openPort(number, protocol);
  if (host && named) return { location: locationOf(host, named), answered: true, port: named };
  if (INDIRECT_TYPES.has(type)) return { location: matched.replace(/^([\w.-]+)\.$/, '$1'), answered: false };
  const port = webPort(matched) ?? openPort(text(record, 'port'), protocol);
  const isBareHost = !/[/?#]/.test(matched);
  return { location: isBareHost ? locationOf(matched, port) : matched, answered: true, port };
}

/** nuclei joins an IPv6 address and a port without brackets, which then look like another address. */
function bracketed(record: JsonObject, place: string): string {
  const [, address, port] = /^([\da-f]*:[\da-f]*:[\da-f:.]*):(\d+)$/i.exec(place) ?? [];
  if (!address || place === text(record, 'ip')) return place;
  const isPort =
    [text(record, 'ip'), text(record, 'host')].includes(address) ||
    (port === text(record, 'port') && place !== text(record, 'host'));
  return isPort && hostOf(address) ? `[${address}]:${port}` : place;
}

/**
 * `ip` is that of the host to which the first request went, and `matched-at` is where its redirects ended.
 * So where the hosts differ, the target redirected, or else the template asked another host about it.
 */
function addRedirected(
  record: JsonObject,
  line: number,
  target: string,
  matched: string,
  sighting: HostSighting,
  collector: ResultCollector,
): void {
  const asked = hostOf(/^Host: *(\S+)/im.exec(text(record, 'request') ?? '')?.[1] ?? '');
  const address = tryAssetValue(sighting.address ?? '', 'ip')?.value;
  const aimedAt =
    webPort(text(record, 'url') ?? '') ??
    webPort(text(record, 'host') ?? '') ??
    openPort(text(record, 'port'), 'tcp');
  if (asked === target || address === target) {
    collector.addHost(line, { ...sighting, target, port: aimedAt });
    return;
  }
  collector.mention({ host: target, line });
  if (!address) return;
  const names = [target, matched].filter((host) => tryAssetValue(host, 'domain'));
  for (const name of names) collector.tie(name, address);
  // If both names are in one domain, the address cannot belong to a third party.
  if (names.length < 2 || registrableDomain(target) !== registrableDomain(matched)) return;
  const port = asked === matched || aimedAt?.port === sighting.port?.port ? sighting.port : undefined;
  const details = nameDetails(...(asked === matched ? [matched] : names));
  collector.addHost(line, { ...sighting, port, details });
}

function addHosts(
  record: JsonObject,
  line: number,
  { location, answered, port }: Place,
  seenAt: string | undefined,
  collector: ResultCollector,
): void {
  if (LOCAL_TYPES.has(text(record, 'type') ?? '') && !answered) return;
  const matched = hostOf(location);
  const target = hostOf(bracketed(record, text(record, 'host') ?? '')) ?? matched;
  const sighting = { address: text(record, 'ip'), port, seenAt };
  if (matched && matched !== target) collector.mention({ host: matched, line, thirdParty: true });
  if (answered && matched === target) collector.addHost(line, { ...sighting, target });
  else if (answered && matched && target) addRedirected(record, line, target, matched, sighting, collector);
  else if (target) collector.mention({ host: target, line });
}

function labelled(values: JsonObject): string {
  return Object.entries(values)
    .flatMap(([name, value]) => asTexts(value).map((each) => `${name}: ${each}`))
    .join('\n');
}

function readEvidence(record: JsonObject, location: string, matcher: string | undefined): string {
  const { protocol, 'remote-address': from, 'raw-request': request } = asObject(record.interaction);
  const { fuzzing_method: method, fuzzing_position: position, fuzzing_parameter: parameter } = record;
  return joinParts([
    prose(matcher ? `${location} (${matcher})` : location),
    evidence('Extracted', asTexts(record['extracted-results'] ?? record.extracted_results).join('\n')),
    // Such as the username and password that worked.
    evidence('Payload', labelled(asObject(record.meta))),
    evidence('Fuzzed', labelled({ method, position, parameter, analysis: record.analyzer_details })),
    evidence('Interaction', labelled({ protocol, from, request })),
    evidence('Lines', asTexts(record['matched-line']).join(', ')),
    evidence('Request', text(record, 'request', 'curl-command')),
    evidence('Response', text(record, 'response')),
  ]);
}

function readRecord(record: JsonObject, line: number, collector: ResultCollector): void {
  const rule = text(record, ...TEMPLATE_ID);
  if (record['matcher-status'] === false) {
    collector.warnings.add(line, `skipped ${quote(rule ?? '')}, which did not match`);
    return;
  }
  const matched = text(record, 'matched-at', 'matched', 'url', 'host', 'ip') ?? '';
  const type = text(record, 'type') ?? '';
  const place = readPlace(record, type, matched);
  const { location } = place;
  const seenAt = checkedTime(text(record, 'timestamp'), line, collector.warnings);
  if (rule) addHosts(record, line, place, seenAt, collector);

  const matcher = text(record, 'matcher-name', 'matcher_name', 'extractor-name');
  const wasAsWritten = location !== matched && !(FORMERLY_CONNECTING.test(type) && /:\d+$/.test(matched));
  const info = asObject(record.info);
  const classification = asObject(info.classification);
  const cves = asTexts(classification['cve-id']).map((cve) => cve.toUpperCase());
  const markdown = (name: string): string => htmlWriteUp(text(info, name));
  collector.addResult(line, {
    rule,
    title: text(info, 'name'),
    severity: severities.find((severity) => severity === text(info, 'severity')?.toLowerCase()),
    location,
    former: wasAsWritten
      ? { location: matched, evidence: readEvidence(record, matched, matcher) }
      : undefined,
    match: [matcher, text(record, 'fuzzing_parameter')].join(' ').trim(),
    seenAt,
    cvss: [{ vector: text(classification, 'cvss-metrics'), score: text(classification, 'cvss-score') }],
    cwes: asTexts(classification['cwe-id']).flatMap((list) => list.split(/[, ]+/)),
    description: markdown('description'),
    impact: markdown('impact'),
    evidence: readEvidence(record, location, matcher),
    remediation: markdown('remediation'),
    references: referenceItems([...cves, ...asTexts(info.reference)].join('\n')),
  });
}

/** Reads nuclei's JSON lines (`-jsonl`) or its JSON array (`-json-export`). */
export async function readNuclei({ window, memory }: Reading): Promise<ScannerReport> {
  const collector = new ResultCollector(memory);
  let namesTemplates = false;
  for await (const { record, line } of jsonRecords(window, collector.warnings)) {
    namesTemplates ||= text(record, ...TEMPLATE_ID) !== undefined;
    readRecord(record, line, collector);
  }
  const report = collector.report();
  if (!namesTemplates && report.warnings.length > 0)
    throw new Refusal('invalid', `This is not nuclei's JSON output (-jsonl). ${report.warnings[0]}`);
  return report;
}

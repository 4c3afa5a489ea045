import { quote, Refusal } from '../../../http/errors.ts';
import { asObject, type JsonObject } from '../../api-endpoints/json.ts';
import { severities } from '../../findings/severity.ts';
import type { Report, ReportedPort } from '../report.ts';
import { jsonRecords } from './json-records.ts';
import { Collector } from './results/collector.ts';
import { htmlToText } from './results/html.ts';
import { texts } from './results/json.ts';
import { evidence, joinParts, prose, referenceItems } from './results/markdown.ts';
import { hostOf, locationOf, openPort, webPort } from './results/places.ts';
import { scanTime } from './scan-time.ts';

/** The kinds of template that match on a TCP connection to the target. A DNS or whois match opens no port. */
const CONNECTING_TYPES = new Set(['http', 'headless', 'websocket', 'network', 'tcp', 'ssl']);
const TEMPLATE_ID = ['template-id', 'templateID', 'template_id'];

export function isNuclei(head: string): boolean {
  return !head.startsWith('<') && /"template(?:-id|ID|_id)"\s*:/.test(head);
}

/** The first value under any of these names. Releases before 2.5 spell them otherwise. */
function text(record: JsonObject, ...names: string[]): string | undefined {
  return names.flatMap((name) => texts(record[name]))[0];
}

function readPlace(matched: string, connects: boolean): { location: string; port?: ReportedPort } {
  if (!connects) return { location: matched };
  const [, host, number] = /^([^/]+):(\d+)$/.exec(matched) ?? [];
  const port = openPort(number, 'tcp');
  return host && port
    ? { location: locationOf(host, port), port }
    : { location: matched, port: webPort(matched) };
}

function readEvidence(record: JsonObject, location: string): string {
  const matcher = text(record, 'matcher-name', 'matcher_name', 'extractor-name');
  return joinParts([
    prose(matcher ? `${location} (${matcher})` : location),
    evidence('Extracted', texts(record['extracted-results'] ?? record.extracted_results).join('\n')),
    evidence('Request', text(record, 'request', 'curl-command')),
    evidence('Response', text(record, 'response')),
  ]);
}

function readRecord(record: JsonObject, line: number, collector: Collector): void {
  const rule = text(record, ...TEMPLATE_ID);
  if (record['matcher-status'] === false) {
    collector.warnings.add(line, `skipped ${quote(rule ?? '')}, which did not match`);
    return;
  }
  const matched = text(record, 'matched-at', 'matched', 'url', 'host', 'ip') ?? '';
  const connects = CONNECTING_TYPES.has(text(record, 'type') ?? '');
  const { location, port } = readPlace(matched, connects);
  const target = hostOf(text(record, 'host') ?? matched);
  const seenAt = scanTime(text(record, 'timestamp'));
  // Some templates ask a third party about the target, and `ip` is then that party's.
  if (rule && connects && hostOf(matched) === target)
    collector.addHost(line, {
      address: text(record, 'ip'),
      target,
      port,
      seenAt,
    });

  const info = asObject(record.info);
  const classification = asObject(info.classification);
  const cves = texts(classification['cve-id']).map((cve) => cve.toUpperCase());
  const markdown = (name: string): string => prose(htmlToText(text(info, name)));
  collector.addResult(line, {
    rule,
    title: text(info, 'name'),
    severity: severities.find((severity) => severity === text(info, 'severity')?.toLowerCase()),
    location,
    seenAt,
    cvssVector: text(classification, 'cvss-metrics'),
    cwes: texts(classification['cwe-id']).flatMap((list) => list.split(/[, ]+/)),
    description: markdown('description'),
    impact: markdown('impact'),
    evidence: readEvidence(record, location),
    remediation: markdown('remediation'),
    references: referenceItems([...cves, ...texts(info.reference)].join('\n')),
  });
}

/** Reads nuclei's JSON lines (`-jsonl`) or its JSON array (`-json-export`). */
export async function readNuclei(source: string): Promise<Report> {
  const collector = new Collector();
  let namesTemplates = false;
  for await (const { record, line } of jsonRecords(source, collector.warnings)) {
    namesTemplates ||= text(record, ...TEMPLATE_ID) !== undefined;
    readRecord(record, line, collector);
  }
  const report = collector.report();
  if (!namesTemplates && report.warnings.length > 0)
    throw new Refusal('invalid', `This is not nuclei's JSON output (-jsonl). ${report.warnings[0]}`);
  return report;
}

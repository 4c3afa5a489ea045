import { childNamed, childrenNamed, textOf, type XmlElement } from '../../../formats/xml/element.ts';
import type { Severity } from '../../findings/severity.ts';
import { hostOf } from '../../values/asset-value.ts';
import type { ScannerReport, Warnings } from '../scanner-report.ts';
import type { Reading } from './reading.ts';
import { ResultCollector } from './results/collector.ts';
import { htmlToText } from './results/html.ts';
import {
  evidence,
  joinParts,
  MAX_EVIDENCE_LENGTH,
  prose,
  referenceItems,
  showCode,
} from './results/markdown.ts';
import { webPort } from './results/places.ts';
import { htmlWriteUp, joinParagraphs } from './results/write-up.ts';
import { field, fields, openReport, rootName } from './results/xml.ts';
import { checkedTime } from './scan-time.ts';

/** The one type that the issues of all extensions share. */
const EXTENSION_TYPE = '134217728';
const SEVERITIES = new Map<string | undefined, Severity>([
  ['information', 'info'],
  ['info', 'info'],
  ['low', 'low'],
  ['medium', 'medium'],
  ['high', 'high'],
  ['critical', 'critical'],
]);
/** More than the characters that are shown, even at four bytes each. */
const DECODED_BYTES = 5 * MAX_EVIDENCE_LENGTH;
const UTF8_SEQUENCE_OR_HIGH_BYTE =
  /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}|[\x80-\xff]/g;

/** What Collaborator, Infiltrator and the analysis of scripts observed. */
const OBSERVED = new Map([
  ['collaboratorEvent', 'Collaborator interaction'],
  ['infiltratorEvent', 'Infiltrator event'],
  ['staticAnalysis', 'Static analysis'],
  ['dynamicAnalysis', 'Dynamic analysis'],
  ['prototypePollution', 'Prototype pollution'],
]);

export function isBurp(head: string): boolean {
  return rootName(head) === 'issues' && /burpVersion|<serialNumber>|<\/type>/.test(head);
}

/** Reads bytes as UTF-8, and escapes those that are not, as in `\x85`. */
function showBytes(bytes: string): string {
  return bytes.replace(UTF8_SEQUENCE_OR_HIGH_BYTE, (sequence) => {
    const spelled = [...sequence].map(showCode).join('');
    try {
      return decodeURIComponent(spelled.replaceAll('\\x', '%'));
    } catch {
      return spelled;
    }
  });
}

function readMessage(label: string, message: XmlElement | undefined, warnings: Warnings): string {
  if (!message) return '';
  const text = textOf(message);
  if (message.attributes.get('base64')?.toLowerCase() !== 'true') return evidence(label, text);
  try {
    return evidence(label, showBytes(atob(text).slice(0, DECODED_BYTES)));
  } catch {
    warnings.add(
      message.line,
      `the ${message.name} is marked as base64 but is not, so it is shown as written`,
    );
    return evidence(label, text);
  }
}

/** A line for each field, without the messages in base64. */
function listFields(element: XmlElement): string[] {
  const children = element.children.filter((child) => typeof child !== 'string');
  if (children.length > 0) return children.flatMap(listFields);
  const value = textOf(element).trim();
  return value && element.attributes.get('base64') !== 'true' ? [`${element.name}: ${value}`] : [];
}

/** An issue's details are about one site, so they are evidence. Its background is the write-up. */
function readEvidence(issue: XmlElement, site: string, warnings: Warnings): string {
  const confidence = field(issue, 'confidence');
  const items = fields(childNamed(issue, 'issueDetailItems'), 'issueDetailItem');
  return joinParts([
    prose(
      site + (field(issue, 'location') ?? field(issue, 'path') ?? ''),
      confidence && `Confidence: ${confidence}`,
      htmlToText(joinParagraphs(field(issue, 'issueDetail'))),
      items.map((item) => `- ${item}`).join('\n'),
      htmlToText(joinParagraphs(field(issue, 'remediationDetail'))),
    ),
    ...[...OBSERVED].flatMap(([name, label]) =>
      childrenNamed(issue, name).map((event) => evidence(label, listFields(event).join('\n'))),
    ),
    ...childrenNamed(issue, 'requestresponse').flatMap((exchange) => [
      readMessage('Request', childNamed(exchange, 'request'), warnings),
      readMessage('Response', childNamed(exchange, 'response'), warnings),
    ]),
  ]);
}

function readIssue(issue: XmlElement, seenAt: string | undefined, collector: ResultCollector): void {
  const site = field(issue, 'host') ?? '';
  const address = childNamed(issue, 'host')?.attributes.get('ip');
  collector.addHost(issue.line, { address, target: hostOf(site), port: webPort(site), seenAt });

  const severity = field(issue, 'severity')?.toLowerCase();
  if (severity === 'false positive') {
    collector.warnings.add(issue.line, 'skipped an issue that is marked as a false positive');
    return;
  }
  const [type, name] = [field(issue, 'type'), field(issue, 'name')];
  const text = (part: string): string => htmlToText(field(issue, part));
  collector.addResult(issue.line, {
    rule: type === EXTENSION_TYPE ? `${type} ${name}` : type,
    title: name,
    severity: SEVERITIES.get(severity),
    location: site && site + (field(issue, 'path') ?? ''),
    // The path with the parameter, as in `/search [q parameter]`.
    match: field(issue, 'location'),
    seenAt,
    cwes: text('vulnerabilityClassifications').match(/CWE-\d+/g) ?? [],
    description: htmlWriteUp(field(issue, 'issueBackground')),
    evidence: readEvidence(issue, site, collector.warnings),
    remediation: htmlWriteUp(field(issue, 'remediationBackground')),
    references: referenceItems(text('references')),
  });
}

/** Reads the XML of Burp's "Report issues", with or without base64. */
export async function readBurp({ window, memory }: Reading): Promise<ScannerReport> {
  const records = await openReport(window, 'Burp', ['issues']);
  const collector = new ResultCollector(memory);
  const seenAt = checkedTime(
    records.root.attributes.get('exportTime'),
    records.root.line,
    collector.warnings,
  );
  for await (const { element } of records.at('issues/issue')) readIssue(element, seenAt, collector);
  return collector.report(records.cutLines);
}

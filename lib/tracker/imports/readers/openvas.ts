import { childNamed, childrenNamed, type XmlElement } from '../../../xml/element.ts';
import { type Severity, severities, severityOf } from '../../findings/severity.ts';
import type { Report } from '../report.ts';
import { Collector } from './results/collector.ts';
import { evidence, prose, referenceItems } from './results/markdown.ts';
import { locationOf, openPort } from './results/places.ts';
import { field, openReport, rootName } from './results/xml.ts';
import { scanTime } from './scan-time.ts';

const ROOTS = ['report', 'get_reports_response', 'get_results_response'];
const RESULT_PATHS = [
  'report/report/results/result',
  'report/results/result',
  'get_reports_response/report/report/results/result',
  'get_results_response/result',
];

export function isOpenvas(head: string): boolean {
  return (
    ROOTS.includes(rootName(head) ?? '') && /format_id=|<(?:gmp|omp|nvt|results|get_re\w+)[\s>/]/.test(head)
  );
}

/** `summary=...|solution=...`. A value may hold a bar itself. */
function readTags(nvt: XmlElement | undefined): Map<string, string> {
  const tags = (field(nvt, 'tags') ?? '').split(/\|(?=\w+=)/);
  return new Map(tags.map((tag) => [tag.slice(0, tag.indexOf('=')), tag.slice(tag.indexOf('=') + 1).trim()]));
}

/** By the score, since many releases have no label above High. */
function readSeverity(score: number, label: string | undefined): Severity | undefined {
  if (score >= 0) return severityOf(score);
  return label === 'log' ? 'info' : severities.find((severity) => severity === label);
}

function readVector(nvt: XmlElement | undefined, tags: Map<string, string>): string | undefined {
  const rated = childrenNamed(childNamed(nvt, 'severities'), 'severity').map((entry) =>
    field(entry, 'value'),
  );
  // The same fields hold CVSS 2 vectors, which alone have the metric Au.
  return [...rated, tags.get('cvss_base_vector')].find((vector) => vector && !vector.includes('/Au:'));
}

function readReferences(nvt: XmlElement | undefined): string[] {
  const refs = childrenNamed(childNamed(nvt, 'refs'), 'ref').map((ref) => ref.attributes.get('id'));
  // Before `refs` there were lists with commas, and the words NOCVE and NOXREF for none.
  const listed = ['cve', 'xref'].flatMap((name) => field(nvt, name)?.split(/,\s+/) ?? []);
  const older = listed
    .filter((entry) => !/^NO(?:CVE|XREF)$/.test(entry))
    .map((entry) => entry.replace(/^URL:/, ''));
  return referenceItems([...refs, ...older].join('\n'));
}

function readResult(result: XmlElement, collector: Collector): void {
  const score = Number(field(result, 'severity'));
  const label = field(result, 'threat')?.toLowerCase();
  if (score < 0 || label === 'false positive') {
    collector.warnings.add(
      result.line,
      'skipped a result that is marked as a false positive or a scan error',
    );
    return;
  }
  const host = childNamed(result, 'host');
  const address = (host?.children ?? [])
    .filter((child) => typeof child === 'string')
    .join('')
    .trim();
  // `443/tcp`, or formerly `https (443/tcp)`.
  const [, number, protocol] = /(?:^|\()(\d+)\/(\w+)/.exec(field(result, 'port') ?? '') ?? [];
  const port = openPort(number, protocol);
  const seenAt = scanTime(field(result, 'creation_time'));
  collector.addHost(result.line, { address, port, seenAt });

  const nvt = childNamed(result, 'nvt');
  const tags = readTags(nvt);
  const affected = tags.get('affected');
  collector.addResult(result.line, {
    rule: nvt?.attributes.get('oid'),
    title: field(nvt, 'name') ?? field(result, 'name'),
    severity: readSeverity(score, label),
    location: locationOf(address, port),
    seenAt,
    cvssVector: readVector(nvt, tags),
    description: prose(tags.get('summary'), tags.get('insight'), affected && `Affected: ${affected}`),
    impact: prose(tags.get('impact')),
    evidence: evidence('Output', field(result, 'description')),
    remediation: prose(field(nvt, 'solution') ?? tags.get('solution')),
    references: readReferences(nvt),
  });
}

/** Reads the XML report of OpenVAS or Greenbone, as downloaded or as their protocol sends it. */
export async function readOpenvas(text: string): Promise<Report> {
  const records = openReport(text, 'OpenVAS', ROOTS);
  const collector = new Collector();
  for await (const { element } of records.at(...RESULT_PATHS)) readResult(element, collector);
  return collector.report(records.cutLines);
}

import { childNamed, childrenNamed, type XmlElement } from '../../../../formats/xml/element.ts';
import type { ScannerReport } from '../../scanner-report.ts';
import { macDetails, nameDetails, systemDetails } from '../host-details.ts';
import type { Reading } from '../reading.ts';
import { ResultCollector } from '../results/collector.ts';
import { openPort } from '../results/places.ts';
import { field, openReport } from '../results/xml.ts';
import { checkedTime } from '../scan-time.ts';
import { addOpenvasResult } from './results.ts';

export const OPENVAS_ROOTS = ['report', 'get_reports_response', 'get_results_response'];
const PATHS = [
  ...['report/report', 'report', 'get_reports_response/report/report'].flatMap((report) =>
    ['results/result', 'result_count', 'host'].map((part) => `${report}/${part}`),
  ),
  'get_results_response/result',
  'get_results_response/result_count',
];

/** The text of an element without that of its children. */
function ownText(element: XmlElement | undefined): string {
  return (element?.children ?? [])
    .filter((child) => typeof child === 'string')
    .join('')
    .trim();
}

/** `summary=...|solution=...`. A value may hold a bar itself. */
function readTags(nvt: XmlElement | undefined): Map<string, string> {
  const tags = (field(nvt, 'tags') ?? '').split(/\|(?=\w+=)/);
  return new Map(tags.map((tag) => [tag.slice(0, tag.indexOf('=')), tag.slice(tag.indexOf('=') + 1).trim()]));
}

function readVectors(nvt: XmlElement | undefined, tags: Map<string, string>): (string | undefined)[] {
  const rated = childrenNamed(childNamed(nvt, 'severities'), 'severity').map((entry) =>
    field(entry, 'value'),
  );
  return [...rated, tags.get('cvss_base_vector')];
}

function readReferences(nvt: XmlElement | undefined): (string | undefined)[] {
  const refs = childrenNamed(childNamed(nvt, 'refs'), 'ref').map((ref) => ref.attributes.get('id'));
  // Before `refs` there were lists with commas, and the words NOCVE and NOXREF for none.
  const listed = ['cve', 'xref'].flatMap((name) => field(nvt, name)?.split(/,\s+/) ?? []);
  const older = listed
    .filter((entry) => !/^NO(?:CVE|XREF)$/.test(entry))
    .map((entry) => entry.replace(/^URL:/, ''));
  return [...refs, ...older];
}

function detailsNamed(parent: XmlElement | undefined, name: string): string[] {
  return childrenNamed(parent, 'detail')
    .filter((detail) => field(detail, 'name') === name)
    .flatMap((detail) => field(detail, 'value') ?? []);
}

function readResult(result: XmlElement, collector: ResultCollector): void {
  if (ownText(childNamed(result, 'delta')) === 'gone') {
    collector.warnings.add(result.line, 'skipped a result that is marked as gone');
    return;
  }
  const [host, nvt] = [childNamed(result, 'host'), childNamed(result, 'nvt')];
  const tags = readTags(nvt);
  // `443/tcp`, or formerly `https (443/tcp)`.
  const [, number, protocol] = /(?:^|\()(\d+)\/(\w+)/.exec(field(result, 'port') ?? '') ?? [];
  const detection = childNamed(childNamed(childNamed(result, 'detection'), 'result'), 'details');
  addOpenvasResult(collector, {
    line: result.line,
    rule: nvt?.attributes.get('oid'),
    title: field(nvt, 'name') ?? field(result, 'name'),
    address: ownText(host),
    hostname: field(host, 'hostname'),
    port: openPort(number, protocol),
    seenAt: checkedTime(field(result, 'creation_time'), result.line, collector.warnings),
    score: Number(field(result, 'severity')),
    label: field(result, 'threat'),
    vectors: readVectors(nvt, tags),
    output: field(result, 'description'),
    product: detailsNamed(detection, 'product')[0],
    compliance: field(result, 'compliance'),
    text: (name) => (name === 'solution' && field(nvt, 'solution')) || tags.get(name),
    references: readReferences(nvt),
  });
}

function readHost(host: XmlElement, collector: ResultCollector): void {
  // `address,name,how it was found`
  const determined = detailsNamed(host, 'hostname_determination').map((entry) => entry.split(',')[1]);
  const details = [
    ...[...detailsNamed(host, 'hostname'), ...determined].flatMap((name) => nameDetails(name)),
    ...macDetails(detailsNamed(host, 'MAC').join()),
    ...systemDetails(detailsNamed(host, 'best_os_txt')[0]),
  ];
  if (details.length > 0)
    collector.addHost(host.line, {
      address: field(host, 'ip'),
      seenAt: checkedTime(field(host, 'end'), host.line, collector.warnings),
      details,
    });
}

/** Reads the XML report of OpenVAS or Greenbone, as downloaded or as their protocol sends it. */
export async function readOpenvasXml({ window, memory }: Reading): Promise<ScannerReport> {
  const records = await openReport(window, 'OpenVAS', OPENVAS_ROOTS);
  const collector = new ResultCollector(memory);
  let [held, stated] = [0, 0];
  for await (const { element } of records.at(...PATHS)) {
    if (element.name === 'host') readHost(element, collector);
    // `full` also counts what the filter left out on purpose, such as log entries.
    else if (element.name === 'result_count')
      stated += Number(field(element, 'filtered') ?? field(element, 'full') ?? ownText(element)) || 0;
    else {
      held++;
      readResult(element, collector);
    }
  }
  const report = collector.report(records.cutLines);
  if (stated > held)
    report.warnings.unshift(
      `The report says that it has ${stated} results, but holds ${held}. Export it again with rows=-1 in its filter`,
    );
  return report;
}

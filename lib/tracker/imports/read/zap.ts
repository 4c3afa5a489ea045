import { Refusal } from '../../../core/refusal.ts';
import { createYielder } from '../../../core/time-slices.ts';
import type { JsonObject } from '../../../formats/json/object.ts';
import { asObject, asTexts } from '../../../formats/json/object.ts';
import type { TextWindow } from '../../../formats/text/window.ts';
import { childNamed, childrenNamed, type XmlElement } from '../../../formats/xml/element.ts';
import { severities } from '../../findings/severity.ts';
import { hostOf } from '../../values/asset-value.ts';
import type { ScannerReport } from '../scanner-report.ts';
import { jsonRecords } from './json-records.ts';
import type { Reading } from './reading.ts';
import { ResultCollector, type ScannerResult } from './results/collector.ts';
import { htmlToText } from './results/html.ts';
import { evidence, joinParts, prose, referenceItems } from './results/markdown.ts';
import { webPort } from './results/places.ts';
import { htmlWriteUp } from './results/write-up.ts';
import { field, openReport, rootName } from './results/xml.ts';
import { checkedTime } from './scan-time.ts';

const ROOT = 'OWASPZAPReport';
/** The one id that all alerts made by hand share. */
const MANUAL_PLUGIN = '-1';
const FALSE_POSITIVE_CONFIDENCE = '0';

/** The XML and JSON reports have the same fields. */
type Fields = (name: string) => string | undefined;

interface Alert {
  line: number;
  path?: string;
  site: string | undefined;
  generated: string | undefined;
  get: Fields;
  instances: Fields[];
  /** Only the reports with requests and responses have them. */
  tags: Fields[];
}

export function isZap(head: string): boolean {
  if (head.startsWith('<')) return rootName(head) === ROOT;
  if (!/^[{[]/m.test(head)) return false;
  return (
    /"@(?:generated|programName)"\s*:/.test(head) || (head.includes('"site"') && head.includes('"alerts"'))
  );
}

/** ZAP puts `<p>` around what the site sent without escaping it, so any other tag is the site's. */
function readOtherInfo(get: Fields): string {
  return evidence(
    'Details',
    get('otherinfo')
      ?.replaceAll('</p><p>', '\n')
      .replace(/^<p>|<\/p>$/g, ''),
  );
}

function describeInstance(get: Fields): string {
  const message = (kind: string): string =>
    ['header', 'body'].flatMap((part) => get(kind + part) ?? get(`${kind}-${part}`) ?? []).join('\n\n');
  const parameter = get('param');
  return joinParts([
    prose([get('method'), get('uri'), parameter && `(${parameter})`].join(' ')),
    evidence('Attack', get('attack')),
    evidence('Evidence', get('evidence')),
    readOtherInfo(get),
    evidence('Request', message('request')),
    evidence('Response', message('response')),
  ]);
}

/** One plugin raises several alerts. Where it does not number them, as in `10055-4`, only their names differ. */
function ruleOf(get: Fields, title = ''): Pick<ScannerResult, 'rule' | 'former'> {
  const [plugin, reference] = [get('pluginid'), get('alertRef')];
  if (!plugin) return { rule: undefined };
  if (plugin === MANUAL_PLUGIN) return { rule: `${plugin} ${title}` };
  const rule = reference && reference !== plugin ? reference : `${plugin} ${title.toLowerCase()}`;
  return { rule, former: { rule: plugin } };
}

async function readAlert(
  { line, path, site = '', generated, get, instances, tags }: Alert,
  collector: ResultCollector,
): Promise<void> {
  const seenAt = checkedTime(generated, line, collector.warnings);
  collector.addHost(line, { target: hostOf(site), port: webPort(site), seenAt });
  if (get('confidence') === FALSE_POSITIVE_CONFIDENCE) {
    collector.warnings.add(
      line,
      `skipped an alert that is marked as a false positive${path ? ` (${path})` : ''}`,
    );
    return;
  }
  const title = get('name') ?? get('alert');
  const cves = tags.flatMap((tag) => /^CVE-[\d-]+$/.exec(tag('tag') ?? '') ?? []);
  // Before ZAP 2.4 an alert was its own single instance.
  const places = instances.length > 0 ? instances : [get];
  const result = {
    ...ruleOf(get, title),
    title,
    severity: severities[Number(get('riskcode'))],
    seenAt,
    cwes: [get('cweid')],
    description: htmlWriteUp(get('desc')),
    remediation: htmlWriteUp(get('solution')),
    references: referenceItems(cves.join('\n'), htmlToText(get('reference'))),
  };
  const yieldIfDue = createYielder();
  for (const [at, place] of places.entries()) {
    await yieldIfDue();
    // An alert's own details are those of its first instance.
    const details = at === 0 && !place('otherinfo') ? readOtherInfo(get) : '';
    const seen = joinParts([prose(title), details, describeInstance(place)]);
    const match = [place('method'), place('param')].join(' ');
    collector.addResult(line, { ...result, match, location: place('uri') ?? site, evidence: seen }, path);
  }
}

async function readXml(window: TextWindow, collector: ResultCollector): Promise<ScannerReport> {
  const fieldsOf =
    (element: XmlElement): Fields =>
    (name) =>
      field(element, name);
  const records = await openReport(window, 'ZAP', [ROOT]);
  for await (const { element, ancestors } of records.at(`${ROOT}/site/alerts/alertitem`)) {
    const alert = {
      line: element.line,
      site: ancestors[1]?.attributes.get('name'),
      generated: records.root.attributes.get('created') ?? records.root.attributes.get('generated'),
      get: fieldsOf(element),
      instances: childrenNamed(childNamed(element, 'instances'), 'instance').map(fieldsOf),
      tags: childrenNamed(childNamed(element, 'tags'), 'tag').map(fieldsOf),
    };
    await readAlert(alert, collector);
  }
  return collector.report(records.cutLines);
}

function* jsonAlerts(report: JsonObject, line: number): Generator<Alert> {
  // Some releases write a list of one as its single item.
  const list = (value: unknown, name: string): unknown[] => [asObject(value)[name] ?? []].flat();
  const fieldsOf =
    (value: unknown): Fields =>
    (name) =>
      asTexts(asObject(value)[name])[0];
  for (const [siteIndex, site] of list(report, 'site').entries()) {
    for (const [index, alert] of list(site, 'alerts').entries()) {
      yield {
        line,
        path: `site ${siteIndex + 1}, alert ${index + 1}`,
        site: fieldsOf(site)('@name'),
        generated: fieldsOf(report)('created') ?? fieldsOf(report)('@generated'),
        get: fieldsOf(alert),
        instances: list(alert, 'instances').map(fieldsOf),
        tags: list(alert, 'tags').map(fieldsOf),
      };
    }
  }
}

async function readJson(window: TextWindow, collector: ResultCollector): Promise<ScannerReport> {
  const yieldIfDue = createYielder();
  let isReport = false;
  for await (const { record, line } of jsonRecords(window, collector.warnings)) {
    if ('site' in record) isReport = true;
    else collector.warnings.add(line, 'skipped an object that has no "site"');
    for (const alert of jsonAlerts(record, line)) {
      await readAlert(alert, collector);
      await yieldIfDue();
    }
  }
  const report = collector.report();
  if (isReport) return report;
  throw new Refusal(
    'invalid',
    `This is not a whole ZAP report in XML or JSON. ${report.warnings[0] ?? ''}`.trim(),
  );
}

/** Reads ZAP's traditional reports: XML, JSON, and their "plus" forms with requests and responses. */
export function readZap({ window, head, memory }: Reading): Promise<ScannerReport> {
  return (head.startsWith('<') ? readXml : readJson)(window, new ResultCollector(memory));
}
